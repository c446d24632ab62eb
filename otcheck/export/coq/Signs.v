(** What is known of the sign of a number. Every step of a proof states the sign of one. *)

From OTCheck Require Import Sums.

Inductive sign := NonNegative | Positive | Zero | NonZero | AnySign.

Definition has_sign k x :=
  match k with
  | NonNegative => 0 <= x
  | Positive => 0 < x
  | Zero => x = 0
  | NonZero => x <> 0
  | AnySign => True
  end.

(** The sign of a product, of a sum of two, of an opposite, and of a sum over a set. *)
Definition sign_mul a b :=
  match a, b with
  | Zero, _ | _, Zero => Zero
  | Positive, Positive => Positive
  | NonNegative, (NonNegative | Positive) | Positive, NonNegative => NonNegative
  | _, _ => AnySign
  end.

Definition sign_add a b :=
  match a, b with
  | Zero, k | k, Zero => k
  | NonNegative, NonNegative => NonNegative
  | Positive, (NonNegative | Positive) | NonNegative, Positive => Positive
  | _, _ => AnySign
  end.

Definition sign_opp a :=
  match a with
  | Zero => Zero
  | Positive | NonZero => NonZero
  | _ => AnySign
  end.

Definition sign_sum a := match a with NonZero => AnySign | k => k end.

Definition sign_implies a b :=
  match a, b with
  | _, AnySign | (NonNegative | Positive | Zero), NonNegative | Positive, Positive | Zero, Zero
    | (Positive | NonZero), NonZero => true
  | _, _ => false
  end.

Lemma any_sign x : has_sign AnySign x.
Proof. exact I. Qed.

Lemma signed_mul j k {x y} : has_sign j x -> has_sign k y -> has_sign (sign_mul j k) (x * y).
Proof. destruct j, k; simpl; intros; auto; nra. Qed.

Lemma signed_add j k {x y} : has_sign j x -> has_sign k y -> has_sign (sign_add j k) (x + y).
Proof. destruct j, k; simpl; intros; auto; lra. Qed.

Lemma signed_opp k {x} : has_sign k x -> has_sign (sign_opp k) (- x).
Proof. destruct k; simpl; intros; auto; lra. Qed.

Lemma weaken j k {x} : sign_implies j k = true -> has_sign j x -> has_sign k x.
Proof. destruct j, k; simpl; intros; auto; try discriminate; lra. Qed.

Lemma signed_sum k (I : Finite) {f} :
  (forall i, has_sign k (f i)) -> has_sign (sign_sum k) (sum I f).
Proof.
  destruct k; simpl; auto using sum_nonneg, sum_pos.
  intro H; rewrite (sum_ext _ _ _ H), sum_const; lra.
Qed.

(** A number is a part of known sign, and a rest. *)
Lemma signed_rest j k {t c} : has_sign j t -> has_sign k (c - t) -> has_sign (sign_add j k) c.
Proof. intros a b; generalize (signed_add _ _ a b); now replace (t + (c - t)) with c by lra. Qed.

Lemma equal_of_zero {x y} : has_sign Zero (x - y) -> x = y.
Proof. simpl; lra. Qed.

Lemma sign_along k {x y} : x = y -> has_sign k x -> has_sign k y.
Proof. now intros ->. Qed.

Lemma sign_back k {x y} : x = y -> has_sign k y -> has_sign k x.
Proof. now intros ->. Qed.

Lemma signed_inv k {x} : has_sign k x -> has_sign k (/ x).
Proof.
  destruct k; simpl; auto using Rinv_0_lt_compat, Rinv_neq_0_compat. intros [H| <-].
  left; now apply Rinv_0_lt_compat. rewrite Rinv_0; lra. intros ->; apply Rinv_0.
Qed.

(** [a] against [b], as a statement writes it. *)
Definition compares k a b :=
  match k with
  | NonNegative => b <= a
  | Positive => b < a
  | Zero => a = b
  | NonZero => a <> b
  | AnySign => True
  end.

Lemma sign_of_comparison k a b : compares k a b -> has_sign k (a - b).
Proof. destruct k; simpl; auto; lra. Qed.

Lemma comparison_of_sign k a b : has_sign k (a - b) -> compares k a b.
Proof. destruct k; simpl; auto; lra. Qed.

Lemma by_cases x (P : Prop) : (has_sign Positive x -> P) -> (has_sign NonNegative (- x) -> P) -> P.
Proof. simpl; intros a b; destruct (Rlt_dec 0 x); [apply a|apply b]; lra. Qed.
