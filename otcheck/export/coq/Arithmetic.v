(** Conditions as numbers, comparisons with an infinity, and the rules of polynomials alone. *)

From Coq Require Import ClassicalDescription.
From OTCheck Require Export Sums Signs Fixed.

(** * Definitions *)

(** [x] where the condition holds, and [y] elsewhere. *)
Definition branch (P : Prop) (x y : R) : R := if excluded_middle_informative P then x else y.
Notation "'If' P 'then' x 'else' y" := (branch P x y) (at level 200).

Definition indicator (P : Prop) : R := If P then 1 else 0.

Definition is_whole (x : R) : Prop := exists n : Z, x = IZR n.

(** The extended reals. A statement only compares them. *)
Inductive extended := minus_infinity | finite (x : R) | plus_infinity.

Definition at_most (a b : extended) : Prop :=
  match a, b with
  | finite x, finite y => x <= y
  | minus_infinity, _ | _, plus_infinity => True
  | _, _ => False
  end.

Definition less_than (a b : extended) : Prop :=
  match a, b with
  | finite x, finite y => x < y
  | plus_infinity, _ | _, minus_infinity => False
  | _, _ => True
  end.

Definition same_as (a b : extended) : Prop :=
  match a, b with
  | finite x, finite y => x = y
  | plus_infinity, plus_infinity | minus_infinity, minus_infinity => True
  | _, _ => False
  end.

Definition other_than (a b : extended) : Prop :=
  match a, b with
  | finite x, finite y => x <> y
  | plus_infinity, plus_infinity | minus_infinity, minus_infinity => False
  | _, _ => True
  end.

(** * Equal parts give equal wholes *)

Lemma same_add {a b c d} : a = b -> c = d -> a + c = b + d.
Proof. congruence. Qed.

Lemma same_sub {a b c d} : a = b -> c = d -> a - c = b - d.
Proof. congruence. Qed.

Lemma same_mul {a b c d} : a = b -> c = d -> a * c = b * d.
Proof. congruence. Qed.

Lemma same_opp {a b} : a = b -> - a = - b.
Proof. congruence. Qed.

Lemma same_pow n {a b} : a = b -> a ^ n = b ^ n.
Proof. congruence. Qed.

Lemma same_sum (I : Finite) {f g} : (forall i, f i = g i) -> sum I f = sum I g.
Proof. apply sum_ext. Qed.

Lemma trans {a b c : R} : a = b -> b = c -> a = c.
Proof. congruence. Qed.

Lemma by_definition x : has_sign Zero (x - x).
Proof. simpl; lra. Qed.

(** * Conditions *)

Ltac by_truth :=
  unfold indicator, branch; intros; repeat destruct (excluded_middle_informative _); simpl in *;
  try tauto; try lra.

Lemma indicator_1 (P : Prop) : P -> indicator P = 1.
Proof. by_truth. Qed.

Lemma indicator_0 (P : Prop) : ~ P -> indicator P = 0.
Proof. by_truth. Qed.

Lemma indicator_range P : 0 <= indicator P <= 1.
Proof. by_truth. Qed.

Lemma indicator_not P : indicator (~ P) = 1 - indicator P.
Proof. by_truth. Qed.

Lemma indicator_and P Q : indicator (P /\ Q) = indicator P * indicator Q.
Proof. by_truth. Qed.

Lemma indicator_or P Q : indicator (P \/ Q) = indicator P + indicator Q - indicator P * indicator Q.
Proof. by_truth. Qed.

Lemma indicator_implies (P Q : Prop) :
  indicator (P -> Q) = 1 - indicator P + indicator P * indicator Q.
Proof. by_truth. Qed.

Lemma branch_weighted P x y : (If P then x else y) = indicator P * x + (1 - indicator P) * y.
Proof. by_truth. Qed.

(** Each of these says that a condition is the sign of a number. *)
Lemma condition_as_sign (P : Prop) : P <-> has_sign NonNegative (indicator P - 1).
Proof. split; by_truth. Qed.

Lemma comparison_as_sign k a b : compares k a b <-> has_sign k (a - b).
Proof. split; [apply sign_of_comparison | apply comparison_of_sign]. Qed.

Lemma off_diagonal_as_sign {I : Finite} (i j : I) a b :
  (i <> j -> b < a) <-> has_sign Positive ((a - b) * (1 - kronecker I i j) + kronecker I i j).
Proof. simpl; destruct (kronecker_def I i j) as [[? ->]|[? ->]]; intuition lra. Qed.

Lemma truth_as_sign (P : Prop) k x : (P <-> has_sign k x) -> P <-> has_sign k x.
Proof. easy. Qed.

(** Where a branch is taken, its weight is 1, and what stands for [x] elsewhere does not count. *)
Lemma in_branch k (P : Prop) x other :
  P -> has_sign k (indicator P * x + (1 - indicator P) * other) -> has_sign k x.
Proof. intro H. rewrite (indicator_1 P H). apply sign_along; lra. Qed.

Lemma card_is_whole (I : Finite) : is_whole (card I).
Proof.
  rewrite card_def, sum_def. induction (elements I) as [|i l [n H]]; simpl. now exists 0%Z.
  exists (1 + n)%Z. now rewrite H, plus_IZR.
Qed.

Lemma product_is_whole {x y} : is_whole x -> is_whole y -> is_whole (x * y).
Proof. intros [m ->] [n ->]. exists (m * n)%Z. now rewrite mult_IZR. Qed.

(** The sign of a variable is one of the hypotheses, or a part of one. *)
Ltac from_hypotheses :=
  intros; unfold has_sign; first [exact I | match goal with | H : _ |- _ => solve [apply H] end].

(** * Rules *)

Lemma rule_square x : has_sign NonNegative (x * x).
Proof. simpl; nra. Qed.

Lemma rule_square_strictly x : has_sign NonZero x -> has_sign Positive (x * x).
Proof. simpl; nra. Qed.

Lemma rule_distinct (I : Finite) i j : has_sign NonNegative (1 - kronecker I i j).
Proof. simpl; destruct (kronecker_def I i j); lra. Qed.

Lemma rule_equal x : has_sign NonNegative x -> has_sign NonNegative (- x) -> has_sign Zero x.
Proof. simpl; lra. Qed.

Lemma rule_divide k x b : has_sign Positive b -> has_sign k (x * b) -> has_sign k x.
Proof. destruct k; simpl; auto; nra. Qed.

Lemma rule_powers n s l :
  has_sign NonNegative l -> has_sign NonNegative (l ^ S n - s ^ S n) ->
  has_sign NonNegative (l - s).
Proof.
  unfold has_sign; intros. destruct (Rle_dec s l). lra.
  assert (0 <= l ^ n <= s ^ n) by (split; [now apply pow_le|apply pow_incr; lra]).
  assert (0 < s ^ n) by (apply pow_lt; lra). simpl in *; nra.
Qed.

Lemma rule_powers_strictly n s l :
  has_sign NonNegative l -> has_sign Positive (l ^ S n - s ^ S n) -> has_sign Positive (l - s).
Proof.
  unfold has_sign; intros. destruct (Rlt_dec s l). lra.
  assert (l ^ S n <= s ^ S n) by (apply pow_incr; lra). lra.
Qed.

(** Two links of a chain. *)
Lemma rule_chain j k {a b c} :
  has_sign j (b - a) -> has_sign k (c - b) -> has_sign (sign_add j k) (c - a).
Proof. intros A B. generalize (signed_add _ _ A B). apply sign_along; lra. Qed.

(** A number that is not negative cannot fall by 1 for ever. *)
Lemma rule_induction (P : R -> Prop) :
  (forall x, (forall y, has_sign NonNegative y -> has_sign NonNegative (x - y - 1) -> P y) ->
  P x) -> forall x, P x.
Proof.
  intros H x.
  assert (exists N, x < INR N) as [N K].
  { exists (Z.to_nat (up x)). rewrite INR_IZR_INZ. eapply Rlt_le_trans. apply archimed.
    apply IZR_le; Lia.lia. }
  revert x K; induction N; intros x K; apply H; simpl has_sign; intros. simpl in K; lra.
  apply IHN. rewrite S_INR in K; lra.
Qed.
