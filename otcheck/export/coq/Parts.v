(** The positive part of a number, its absolute value, and the step from 0 to 1. *)

From OTCheck Require Export Arithmetic.

(** * Definitions *)

Definition positive_part (x : R) : R := Rmax x 0.

Definition step (x : R) : R := if Rlt_dec 0 x then 1 else 0.

Definition is_zero (x : R) : R := 1 - step x - step (- x).

Definition norm_1 {I : Finite} (x : I -> R) : R := Σ (i : I), Rabs (x i).

(** Every lemma here holds by cases on the signs. *)
Ltac piecewise :=
  unfold is_zero, positive_part, step, Rmax, Rmin, Rabs, has_sign; intros; repeat match goal with
  | |- context [Rlt_dec ?a ?b] => destruct (Rlt_dec a b)
  | |- context [Rle_dec ?a ?b] => destruct (Rle_dec a b)
  | |- context [Rcase_abs ?a] => destruct (Rcase_abs a) end; try lra; nra.

(** * Normal forms *)

Lemma positive_part_0 x : has_sign NonNegative (- x) -> positive_part x = 0.
Proof. piecewise. Qed.

Lemma positive_part_all x : has_sign NonNegative x -> positive_part x = x.
Proof. piecewise. Qed.

Lemma positive_part_scale u x y :
  has_sign Positive u -> has_sign Zero (x - u * y) -> positive_part x = u * positive_part y.
Proof. piecewise. Qed.

Lemma step_0 x : has_sign NonNegative (- x) -> step x = 0.
Proof. piecewise. Qed.

Lemma step_1 x : has_sign Positive x -> step x = 1.
Proof. piecewise. Qed.

Lemma step_scale u x y : has_sign Positive u -> has_sign Zero (x - u * y) -> step x = step y.
Proof. piecewise. Qed.

Lemma abs_same x : has_sign NonNegative x -> Rabs x = x.
Proof. piecewise. Qed.

Lemma abs_opposite x : has_sign NonNegative (- x) -> Rabs x = - x.
Proof. piecewise. Qed.

Lemma abs_scale u x y : has_sign Positive u -> has_sign Zero (x - u * y) -> Rabs x = u * Rabs y.
Proof. piecewise. Qed.

Lemma abs_flip u x y : has_sign Positive u -> has_sign Zero (x + u * y) -> Rabs x = u * Rabs y.
Proof. piecewise. Qed.

Lemma max_by_part x y : Rmax x y = y + positive_part (x - y).
Proof. piecewise. Qed.

Lemma min_by_part x y : Rmin x y = x - positive_part (x - y).
Proof. piecewise. Qed.

Lemma indicator_Positive a b : indicator (b < a) = step (a - b).
Proof. by_truth; piecewise. Qed.

Lemma indicator_NonNegative a b : indicator (b <= a) = 1 - step (b - a).
Proof. by_truth; piecewise. Qed.

Lemma indicator_Zero a b : indicator (a = b) = is_zero (a - b).
Proof. by_truth; piecewise. Qed.

Lemma indicator_NonZero a b : indicator (a <> b) = 1 - is_zero (a - b).
Proof. by_truth; piecewise. Qed.

(** * Facts *)

Lemma positive_part_sign x : has_sign NonNegative (positive_part x).
Proof. piecewise. Qed.

Lemma step_sign x : has_sign NonNegative (step x).
Proof. piecewise. Qed.

Lemma Rabs_sign x : has_sign NonNegative (Rabs x).
Proof. piecewise. Qed.

Lemma part_absolute x : has_sign Zero (Rabs x - positive_part x - positive_part (- x)).
Proof. piecewise. Qed.

Lemma part_square x : has_sign Zero (Rabs x * Rabs x - x * x).
Proof. piecewise. Qed.

Lemma part_above x : has_sign NonNegative (Rabs x - x).
Proof. piecewise. Qed.

Lemma part_above_opposite x : has_sign NonNegative (Rabs x + x).
Proof. piecewise. Qed.

Lemma part_difference x : has_sign Zero (positive_part x - positive_part (- x) - x).
Proof. piecewise. Qed.

Lemma part_apart x : has_sign Zero (positive_part x * positive_part (- x)).
Proof. piecewise. Qed.

Lemma part_selected x : has_sign Zero (positive_part x - step x * x).
Proof. piecewise. Qed.

Lemma part_steps x : has_sign NonNegative (1 - step x - step (- x)).
Proof. piecewise. Qed.

Lemma part_idempotent x : has_sign Zero (step x * step x - step x).
Proof. piecewise. Qed.

Lemma part_step_is_1 x : has_sign Positive x -> has_sign Zero (step x - 1).
Proof. piecewise. Qed.

Lemma part_step_is_0 x : has_sign NonNegative (- x) -> has_sign Zero (step x).
Proof. piecewise. Qed.

Lemma part_part_is_all x : has_sign NonNegative x -> has_sign Zero (positive_part x - x).
Proof. piecewise. Qed.

Lemma part_part_is_0 x : has_sign NonNegative (- x) -> has_sign Zero (positive_part x).
Proof. piecewise. Qed.
