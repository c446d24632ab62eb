(** exp, ln and the softmax, and what is written with them. In Coq [ln x] is 0 unless [0 < x]. *)

From OTCheck Require Export Parts Quotients Enclosures.

(** * Definitions *)

Definition softmax {I : Finite} (x : I -> R) (i : I) : R := exp (x i) / (Σ (j : I), exp (x j)).

Definition entropy {I : Finite} (p : I -> R) : R := - (Σ (i : I), p i * ln (p i)).

(** The divergence is [kl p q] if [dominated p q], and else infinite. *)
Definition dominated {I : Finite} (p q : I -> R) : Prop := forall i, q i = 0 -> p i = 0.

Definition kl {I : Finite} (p q : I -> R) : R := Σ (i : I), p i * (ln (p i) - ln (q i)).

(** [x] to the power [y]. It has its usual value wherever [power_defined x y]. *)
Definition real_power (x y : R) : R :=
  If 0 < x then exp (y * ln x) else If is_whole y then powerRZ x (Int_part y) else 0.

Definition power_defined (x y : R) : Prop := (x < 0 -> is_whole y) /\ (x = 0 -> 0 <= y).

(** * Logarithms of products *)

(** [b] is not negative. Where the weight [a] is positive, so is [b], with the logarithm [l]. *)
Definition has_log (a b l : R) := 0 <= b /\ (0 < a -> 0 < b /\ ln b = l).

Lemma has_log_supported a x :
  has_sign NonNegative x -> has_sign Zero (a * x * / x - a) -> has_log a x (ln x).
Proof. rewrite <- support_as_sign; unfold has_log; simpl; intuition lra. Qed.

Lemma has_log_positive x : has_sign Positive x -> has_log 1 x (ln x).
Proof. simpl; unfold has_log; intuition lra. Qed.

Lemma has_log_1 a : has_log a 1 0.
Proof. unfold has_log; rewrite ln_1; intuition lra. Qed.

Lemma has_log_mul {a b l x m} : has_log a b l -> has_log a x m -> has_log a (b * x) (l + m).
Proof.
  intros [A B] [C D]; split. nra. intro H; destruct (B H), (D H). rewrite ln_mult; auto. nra.
Qed.

Lemma has_log_div {a b l x m} : has_log a b l -> has_log a x m -> has_log a (b * / x) (l - m).
Proof.
  intros H [C D]; apply has_log_mul; auto. split. now apply inverse_sign. intro K; destruct (D K).
  rewrite ln_Rinv; auto. split. now apply inverse_positive. lra.
Qed.

Lemma has_log_ln {b l} : has_log 1 b l -> ln b = l.
Proof. intros [_ H]; apply H; lra. Qed.

(** * Normal forms *)

Lemma exp_more {a A} y : exp a = A -> exp (a + y) = A * exp y.
Proof. intros <-; apply exp_plus. Qed.

Lemma exp_less {a A} y : exp a = A -> exp (a - y) = A * / exp y.
Proof. intros <-; unfold Rminus; now rewrite exp_plus, exp_Ropp. Qed.

Lemma ln_inverse x : has_sign Positive x -> ln (/ x) = - ln x.
Proof. apply ln_Rinv. Qed.

Lemma ln_root {n f} (F : is_root n f) x :
  has_sign Positive x -> ln (f x) = ln x * (1 / IZR (Z.of_nat (S n))).
Proof.
  intro H. rewrite <- (equal_of_zero (root_power F x (Rlt_le _ _ H))) at 2.
  rewrite ln_pow, <- INR_IZR_INZ by now apply (root_positive F). field. now apply not_0_INR.
Qed.

Lemma partition_positive {I : Finite} (x : I -> R) : 0 < Σ (j : I), exp (x j).
Proof. apply sum_pos; intro; apply exp_pos. Qed.

Lemma ln_softmax {I : Finite} (x : I -> R) i : ln (softmax x i) = x i - ln (Σ (j : I), exp (x j)).
Proof.
  unfold softmax, Rdiv.
  rewrite ln_mult, ln_Rinv, ln_exp; auto using partition_positive, exp_pos, Rinv_0_lt_compat.
Qed.

(** * Real powers *)

Lemma power_of_positive x y : has_sign Positive x -> real_power x y = exp (y * ln x).
Proof. unfold real_power; by_truth. Qed.

Lemma power_whole x n : real_power x (IZR n) = powerRZ x n.
Proof.
  assert (is_whole (IZR n)) by now exists n. unfold real_power; by_truth.
  now rewrite powerRZ_Rpower. f_equal. unfold Int_part.
  rewrite <- (tech_up (IZR n) (n + 1)); rewrite ?plus_IZR; try lra. Lia.lia.
Qed.

Lemma power_of_0 y : y <> 0 -> real_power 0 y = 0.
Proof.
  intro H.
  destruct (Classical_Prop.classic (is_whole y)) as [[n ->]|N]; [|unfold real_power; by_truth].
  rewrite power_whole. destruct n; simpl; rewrite ?pow_i, ?Rinv_0 by Lia.lia; easy.
Qed.

Lemma power_positive x y :
  has_sign NonNegative x -> has_sign Positive y -> real_power x y = step x * exp (y * ln x).
Proof.
  intros [H| <-] Y. rewrite power_of_positive, step_1; auto; lra.
  rewrite power_of_0, step_0; simpl in *; lra.
Qed.

Lemma power_natural n x y : has_sign Zero (y - IZR (Z.of_nat n)) -> real_power x y = x ^ n.
Proof. intro H. now rewrite (equal_of_zero H), power_whole, pow_powerRZ. Qed.

Lemma power_opposite x y : real_power x (- y) = / real_power x y.
Proof.
  destruct (Classical_Prop.classic (is_whole y)) as [[n ->]|N]. rewrite <- opp_IZR, !power_whole.
  apply powerRZ_neg'.
  assert (~ is_whole (- y)) by (intros [n E]; apply N; exists (- n)%Z; rewrite opp_IZR; lra).
  unfold real_power; by_truth. rewrite <- exp_Ropp; f_equal; lra. now rewrite Rinv_0.
Qed.

Lemma power_negative n x y z : real_power x (- y) = z ^ n -> real_power x y = (/ z) ^ n.
Proof. intro H. now rewrite pow_inv, <- H, power_opposite, Rinv_inv. Qed.

Lemma power_rational {k f} (F : is_root k f) n x y :
  has_sign NonNegative x -> has_sign Zero (y * IZR (Z.of_nat (S k)) - IZR (Z.of_nat (S n))) ->
  real_power x y = f x ^ S n.
Proof.
  rewrite <- !INR_IZR_INZ. intros X E; apply equal_of_zero in E.
  assert (INR (S k) <> 0 /\ INR (S n) <> 0) as [K N] by now split; apply not_0_INR.
  destruct X as [X| <-].
  rewrite power_of_positive, <- Rpower_pow by (auto; now apply (root_positive F)). unfold Rpower.
  rewrite (ln_root F), <- INR_IZR_INZ, <- E by auto. f_equal; now field.
  rewrite (root_0 F), power_of_0. simpl; lra. nra.
Qed.

Lemma power_defined_by_base x y : has_sign Positive x -> power_defined x y.
Proof. simpl; split; lra. Qed.

Lemma power_defined_by_both x y : has_sign NonNegative x -> has_sign NonZero x -> power_defined x y.
Proof. simpl; split; lra. Qed.

Lemma power_defined_by_signs x y :
  has_sign NonNegative x -> has_sign NonNegative y -> power_defined x y.
Proof. simpl; split; lra. Qed.

Lemma power_defined_by_whole n x y :
  has_sign Zero (y - IZR n) -> has_sign NonZero x \/ has_sign NonNegative y -> power_defined x y.
Proof. simpl; split. exists n; lra. tauto. Qed.

(** * Facts and rules *)

Lemma exp_sign x : has_sign Positive (exp x).
Proof. apply exp_pos. Qed.

Lemma softmax_sign {I : Finite} (x : I -> R) i : has_sign Positive (softmax x i).
Proof. apply Rdiv_lt_0_compat. apply exp_pos. apply partition_positive. Qed.

Lemma log_inverse x : has_sign Positive x -> has_sign Zero (exp (ln x) - x).
Proof. simpl; intro; rewrite exp_ln; lra. Qed.

Lemma softmax_mass {I : Finite} (x : I -> R) : has_sign Zero (sum I (softmax x) - 1).
Proof.
  simpl; unfold softmax, Rdiv. rewrite sum_scale_r, Rinv_r. lra.
  generalize (partition_positive x); lra.
Qed.

Lemma softmax_quotient {I : Finite} (x : I -> R) i :
  has_sign Zero (softmax x i * (Σ (j : I), exp (x j)) - exp (x i)).
Proof. simpl; unfold softmax. field. generalize (partition_positive x); lra. Qed.

(** [ln t <= t - 1] at [t = b / a], times [a]. *)
Lemma rule_tangent {a b l} :
  has_sign NonNegative a -> has_log a b l -> has_sign NonNegative (a * (ln a - l) - a + b).
Proof.
  simpl; intros [H| <-] [B K]; [|lra]. destruct (K H) as [P <-].
  generalize (exp_ineq1_le (ln b + - ln a)). rewrite exp_plus, exp_Ropp, !exp_ln by auto.
  assert (a * (b * / a) = b) by (field; lra). nra.
Qed.

Lemma rule_monotone {a x} y :
  has_sign NonNegative a -> has_log a x (ln x) -> has_sign NonNegative (y - x) ->
  has_sign NonNegative (a * (ln y - ln x)).
Proof.
  simpl; intros [H| <-] [B K] L; [|lra]. destruct (K H) as [P _]. destruct (Req_dec x y).
  subst; lra.
  assert (ln x < ln y) by (apply ln_increasing; lra). nra.
Qed.

Lemma rule_log_product {a x y} :
  has_sign NonNegative a -> has_log a x (ln x) -> has_log a y (ln y) ->
  has_sign Zero (a * (ln (x * y) - ln x - ln y)).
Proof.
  simpl; intros [H| <-] A B; [|lra]. destruct (has_log_mul A B) as [_ K].
  destruct (K H) as [_ ->]. lra.
Qed.
