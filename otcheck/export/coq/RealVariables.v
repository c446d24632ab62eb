(** All that a proof in real variables uses, in a module, so that its names hide none of a statement's. *)
From Coq Require Import QArith.
From OTCheck Require RealFormulas RealSigns RealIdentities RealFunctions RealCircular RealCalculus RealIntervals.

Module RV.
  Include RealFormulas.
  Include RealSigns.
  Include RealIdentities.
  Include RealFunctions.
  Include RealCircular.
  Include RealCalculus.
  Include RealIntervals.

  (* For a script, which uses no notations. *)
  Notation none := nil.
  Notation more := cons.
  Definition fact_of (s : signs) (e : expr) : fact := (s, e).
  Definition ratio (p : Z) (q : positive) := Qmake p q.
End RV.
