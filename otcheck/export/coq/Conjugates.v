(** The conjugate of a convex function on the line, and its slope at infinity. Either may be +∞. *)

From OTCheck Require Export Convexity.

(** * Definitions *)

Definition conjugate_on (range : R -> Prop) (h : R -> R) (y : R) : extended :=
  supremum (fun s => exists x, range x /\ s = x * y - h x).

Definition conjugate (h : R -> R) (y : R) : extended := conjugate_on (fun _ => True) h y.

Definition conjugate_from (h : R -> R) (y lo : R) : extended := conjugate_on (Rle lo) h y.

Definition recession (h : R -> R) : extended :=
  supremum (fun s => exists x, s = right_derivative h x).

(** * Each as two reals *)

Definition conjugate_value h y := finite_part (conjugate h y).
Definition conjugate_infinite h y := infinite_flag (conjugate h y).
Definition conjugate_from_value h y lo := finite_part (conjugate_from h y lo).
Definition conjugate_from_infinite h y lo := infinite_flag (conjugate_from h y lo).
Definition recession_value h := finite_part (recession h).
Definition recession_infinite h := infinite_flag (recession h).

(** * Facts *)

Lemma below_supremum (S : R -> Prop) x :
  S x -> 0 <= (1 - infinite_flag (supremum S)) * (finite_part (supremum S) - x).
Proof. intro H; apply supremum_spec in H. destruct (supremum S); simpl; lra. Qed.

Lemma recession_slope h x :
  has_sign NonNegative ((1 - recession_infinite h) * (recession_value h - right_derivative h x)).
Proof. apply below_supremum; now exists x. Qed.

Section AtPoint.
Variables (range : R -> Prop) (h : R -> R) (y x : R).
Hypothesis in_range : range x.
Let value := finite_part (conjugate_on range h y).
Let flag := infinite_flag (conjugate_on range h y).

Lemma conjugate_supremum : has_sign NonNegative ((1 - flag) * (value - (x * y - h x))).
Proof. apply below_supremum; now exists x. Qed.

Hypotheses (convex : is_convex h) (stationary : has_sign Zero (y - right_derivative h x)).

Lemma conjugate_at_slope : conjugate_on range h y = finite (x * y - h x).
Proof.
  unfold conjugate_on. set (S := fun s => exists z, _).
  assert (B : forall s, S s -> s <= x * y - h x).
  { intros s (z & _ & ->). generalize (convex_tangent h x z convex).
    rewrite <- (equal_of_zero stationary); simpl; lra. }
  assert (H : S (x * y - h x)) by now exists x.
  apply supremum_spec in H. destruct (supremum S); [easy| |now destruct (H _ B)].
  destruct H as [L U]. specialize (U _ B). f_equal; lra.
Qed.

Lemma conjugate_attained : has_sign Zero (value - (x * y - h x)).
Proof. unfold value; rewrite conjugate_at_slope; simpl; lra. Qed.

Lemma conjugate_finite : has_sign Zero flag.
Proof. unfold flag; now rewrite conjugate_at_slope. Qed.

End AtPoint.
