(** What joins the goals of the rule for inner problems to its statement. A goal has some of a
    problem's conditions as the domain of a variable, and so may write them otherwise. *)

From OTCheck Require Export Optima Loops.

(** Puts the conjuncts of [H] into the context, each at an index that is there. *)
Ltac spread H :=
  lazymatch type of H with
  | _ /\ _ => spread (proj1 H); spread (proj2 H)
  | forall _ : carrier ?I, _ => try match goal with i : carrier I |- _ => spread (H i) end
  | _ => pose proof H
  end.

(** Each part of the goal is a conclusion of [main] or of the facts, or is linear in the facts. *)
Ltac follows_linearly main facts :=
  cbv beta;
  lazymatch goal with
  | |- _ /\ _ => split; follows_linearly main facts
  | |- forall _ : carrier _, _ => intro; follows_linearly main facts
  | _ => first [follows main facts (@nil nat) | spread facts; lra]
  end.

Ltac discharge_linearly H main facts :=
  lazymatch type of H with
  | ?A -> _ =>
      let P := fresh in
      assert (P : A) by (clear H; follows_linearly main facts); specialize (H P); clear P
  end.
