(** Decimals around exp and ln at a rational, by computing with rationals. *)

From Coq Require Import QArith Qreals Qround.
From OTCheck Require Import Sums Signs.
Open Scope R_scope.

Definition grid : positive := (2 ^ 256)%positive.

(** A number between 0 and [q] with a short fraction, or else 0. *)
Definition round_down (q : Q) : Q :=
  let r := (Qfloor (q * (Zpos grid # 1)) # grid)%Q in
  if andb (Qle_bool 0 r) (Qle_bool r q) then r else 0%Q.

Lemma below a b : Qle_bool a b = true -> Q2R a <= Q2R b.
Proof. intro; now apply Qle_Rle, Qle_bool_iff. Qed.

Lemma round_down_below q y : 0 <= y -> Q2R q <= y -> 0 <= Q2R (round_down q) <= y.
Proof.
  unfold round_down. generalize (Qfloor (q * (Zpos grid # 1)) # grid)%Q; intros r Y H.
  assert (Z : Q2R 0 = 0) by (unfold Q2R; simpl; lra). destruct (andb _ _) eqn:E; [|lra].
  apply andb_prop in E as [A B]. apply below in A, B. lra.
Qed.

(** [1 + x / 2 ^ n], squared [n] times. *)
Fixpoint by_squaring (n : nat) (x : Q) : Q :=
  match n with
  | O => round_down (1 + x)
  | S n => let a := by_squaring n (x * (1 # 2)) in round_down (a * a)
  end.

Lemma by_squaring_below n : forall x, 0 <= Q2R (by_squaring n x) <= exp (Q2R x).
Proof.
  induction n; intro x; cbn [by_squaring]; apply round_down_below; try (left; apply exp_pos).
  rewrite Q2R_plus. generalize (exp_ineq1_le (Q2R x)). unfold Q2R at 3; simpl; lra.
  rewrite Q2R_mult.
  replace (Q2R x) with (Q2R (x * (1 # 2)) + Q2R (x * (1 # 2)))
    by (rewrite Q2R_mult; unfold Q2R at 2 4; simpl; lra).
  rewrite exp_plus. specialize (IHn (x * (1 # 2))%Q). nra.
Qed.

(** Each lemma takes [x] and [y] both as rationals, with which it computes, and as reals. *)
Section Bounds.
Variables (p q : Q) (x y : R).
Hypotheses (X : x = Q2R p) (Y : y = Q2R q).

Lemma exp_at_least : Qle_bool q (by_squaring 128 p) = true -> has_sign NonNegative (exp x - y).
Proof.
  intro H; apply below in H. generalize (by_squaring_below 128 p). unfold has_sign; subst; lra.
Qed.

Lemma exp_at_most :
  Qle_bool 1 (q * by_squaring 128 (- p)) = true -> has_sign NonNegative (y - exp x).
Proof.
  intro H; apply below in H. generalize (by_squaring_below 128 (- p)).
  rewrite Q2R_mult, <- Y in H. rewrite Q2R_opp, <- X.
  replace (Q2R 1) with 1 in H by (unfold Q2R; simpl; lra). revert H.
  generalize (Q2R (by_squaring 128 (- p))). intros a H A.
  generalize (exp_plus x (- x)) (exp_pos x). rewrite Rplus_opp_r, exp_0. simpl; intros.
  assert (0 <= y) by nra.
  assert (exp x * a <= 1) by nra. nra.
Qed.

End Bounds.

Lemma ln_at_least x y : has_sign NonNegative (x - exp y) -> has_sign NonNegative (ln x - y).
Proof.
  simpl; intro H. generalize (exp_pos y) (exp_increasing (ln x) y); intro. rewrite exp_ln; lra.
Qed.

Lemma ln_at_most x y :
  has_sign Positive x -> has_sign NonNegative (exp y - x) -> has_sign NonNegative (y - ln x).
Proof. simpl; intros X H. generalize (exp_increasing y (ln x)). rewrite exp_ln; lra. Qed.

Definition fraction (p : Z) (q : positive) : Q := (p # q)%Q.

Ltac same_fraction := unfold fraction, Q2R; cbn [Qnum Qden]; lra.
