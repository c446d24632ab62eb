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

  Lemma whole_by_value {v e k} : Equal v e (Int k) -> Holds v (IsWhole e).
  Proof. now exists k. Qed.

  Lemma regardless {v c d} : Holds v d -> Holds v (Implies c d).
  Proof. now intros ? _. Qed.

  (* For a script, which uses no notations. *)
  Notation none := nil.
  Notation more := cons.
  Definition fact_of (s : signs) (e : expr) : fact := (s, e).
  Definition ratio (p : Z) (q : positive) := Qmake p q.
End RV.
