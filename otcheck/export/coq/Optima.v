(** The least and the greatest value of an objective [f], over the points that are [feasible]. *)

From OTCheck Require Export Arithmetic.
From Coq Require Import ClassicalDescription.

Section Problem.
Context {X : Type} (f : X -> R) (feasible : X -> Prop).

(** Some feasible point has the value [v], and none has a smaller one, or a larger one. *)
Definition is_least_value (v : R) : Prop :=
  (exists x, feasible x /\ f x = v) /\ forall x, feasible x -> v <= f x.

Definition is_greatest_value (v : R) : Prop :=
  (exists x, feasible x /\ f x = v) /\ forall x, feasible x -> f x <= v.

Definition attains_least : Prop := exists v, is_least_value v.

Definition attains_greatest : Prop := exists v, is_greatest_value v.

(** The one number with a property, or 0 if there is not just one. *)
Definition the_number (P : R -> Prop) : R :=
  match excluded_middle_informative (exists! v, P v) with
  | left one => proj1_sig (constructive_definite_description P one)
  | right _ => 0
  end.

(** Each has its usual value where it is attained. *)
Definition least_value : R := the_number is_least_value.

Definition greatest_value : R := the_number is_greatest_value.

Lemma the_number_is (P : R -> Prop) v : P v -> (forall w, P w -> v = w) -> the_number P = v.
Proof.
  intros H U; unfold the_number; destruct excluded_middle_informative as [one|none].
  - symmetry; apply U, proj2_sig.
  - destruct none; now exists v.
Qed.

Lemma least_value_is v : is_least_value v -> least_value = v.
Proof.
  intro H; apply the_number_is; auto. destruct H as [(x & F & <-) H]; intros w [(y & G & <-) K].
  apply Rle_antisym; auto.
Qed.

Lemma greatest_value_is v : is_greatest_value v -> greatest_value = v.
Proof.
  intro H; apply the_number_is; auto. destruct H as [(x & F & <-) H]; intros w [(y & G & <-) K].
  apply Rle_antisym; auto.
Qed.

End Problem.
