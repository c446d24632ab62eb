(** Reciprocals and roots. In Coq [/ 0] is 0, and so is a root of a negative number. *)

From OTCheck Require Export Arithmetic.

(** * Definitions *)

Definition root (degree : nat) (x : R) : R := if Rlt_dec 0 x then exp (ln x / INR degree) else 0.

Definition norm_2 {I : Finite} (x : I -> R) : R := sqrt (Σ (i : I), x i ^ 2).

(** * Reciprocals *)

Lemma inverse_all x k : has_sign Zero (x * k - 1) -> / x = k.
Proof.
  simpl; intro.
  assert (x <> 0) by nra. apply (Rmult_eq_reg_l x); auto. rewrite Rinv_r; lra.
Qed.

Lemma inverse_split x k y : has_sign Positive (k * k) -> has_sign Zero (y - x * k) -> / x = k * / y.
Proof.
  simpl; intros. replace y with (x * k) by lra. rewrite Rinv_mult.
  generalize (/ x); intro; field; nra.
Qed.

(** [x / x] is 0 where [x] is, and 1 elsewhere. *)
Lemma support_as_sign a x : (x = 0 -> a = 0) <-> has_sign Zero (a * x * / x - a).
Proof.
  simpl. destruct (Req_dec x 0). subst; split; intros; lra. split; intros. now field. tauto.
Qed.

Lemma support_of_itself x y : has_sign Zero (x - y) -> has_sign Zero (x * y * / y - x).
Proof. intro H; apply support_as_sign; simpl in H; lra. Qed.

Lemma rule_support a b k :
  has_sign NonNegative a -> has_sign NonNegative (k * b - a) -> has_sign Zero (a * b * / b - a).
Proof. intros A B; apply support_as_sign; simpl in *; nra. Qed.

Lemma inverse_cancels x : has_sign NonZero x -> has_sign Zero (x * / x - 1).
Proof. simpl; intro; now field. Qed.

Lemma inverse_guarded x : has_sign Zero (x * x * / x - x).
Proof. now apply support_as_sign. Qed.

Lemma inverse_at_most_1 x : has_sign NonNegative (1 - x * / x).
Proof. simpl; destruct (Req_dec x 0). subst; lra. rewrite Rinv_r; lra. Qed.

Lemma inverse_sign x : has_sign NonNegative x -> has_sign NonNegative (/ x).
Proof. apply signed_inv. Qed.

Lemma inverse_positive x : has_sign Positive x -> has_sign Positive (/ x).
Proof. apply signed_inv. Qed.

(** * Roots *)

(** All that is used of [sqrt] and of [root]. The degree is [n + 1]. *)
Definition is_root (n : nat) (f : R -> R) :=
  forall x, 0 <= f x /\ (x <= 0 -> f x = 0) /\ (0 <= x -> f x ^ S n = x).

Lemma sqrt_is_root : is_root 1 sqrt.
Proof. intro x; repeat split. apply sqrt_pos. apply sqrt_neg_0. apply pow2_sqrt. Qed.

Lemma root_is_root n : is_root n (root (S n)).
Proof.
  intro x; unfold root. destruct (Rlt_dec 0 x); repeat split; intros; try lra.
  left; apply exp_pos. rewrite <- Rpower_pow by apply exp_pos. unfold Rpower. rewrite ln_exp.
  rewrite <- (exp_ln x) at 2 by auto. f_equal. field. now apply not_0_INR. simpl; lra.
Qed.

Section Roots.
Context {n : nat} {f : R -> R} (F : is_root n f).

Lemma root_sign x : has_sign NonNegative (f x).
Proof. apply F. Qed.

Lemma root_0 : f 0 = 0.
Proof. apply F; lra. Qed.

Lemma root_power x : has_sign NonNegative x -> has_sign Zero (f x ^ S n - x).
Proof. intro; now apply (sign_of_comparison Zero), F. Qed.

Lemma root_positive x : has_sign Positive x -> has_sign Positive (f x).
Proof.
  simpl; intro H. destruct (F x) as ([|Z] & _ & E); auto. rewrite <- Z in E; simpl in E; lra.
Qed.

Lemma root_at_least x c :
  has_sign NonNegative x -> has_sign NonNegative (x - c ^ S n) -> has_sign NonNegative (f x - c).
Proof.
  intros X H. apply (rule_powers n). apply F. now rewrite (equal_of_zero (root_power x X)).
Qed.

Lemma root_at_most x c :
  has_sign NonNegative x -> has_sign NonNegative c -> has_sign NonNegative (c ^ S n - x) ->
  has_sign NonNegative (c - f x).
Proof. intros X C H. apply (rule_powers n); auto. now rewrite (equal_of_zero (root_power x X)). Qed.

Lemma root_exactly x c : has_sign NonNegative c -> has_sign Zero (x - c ^ S n) -> f x = c.
Proof.
  unfold has_sign; intros C E.
  generalize (pow_le c (S n) C) (root_at_least x c) (root_at_most x c). unfold has_sign; lra.
Qed.

Lemma root_scale u x y : has_sign Positive u -> has_sign Zero (x - u ^ S n * y) -> f x = u * f y.
Proof.
  unfold has_sign; intros U E. generalize (pow_lt u (S n) U); intro.
  destruct (F x) as (_ & X & _), (F y) as (P & Y & Z), (Rle_dec y 0). rewrite X, Y; nra.
  apply root_exactly; unfold has_sign. nra. rewrite Rpow_mult_distr, Z; lra.
Qed.

End Roots.
