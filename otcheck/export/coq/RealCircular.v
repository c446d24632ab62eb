(** The circular functions and their inverses: values, symmetries, signs, slopes and bounds. *)
From Coq Require Import Reals Lra Psatz ZArith Machin.
From OTCheck Require Import RealFormulas RealSigns RealIdentities RealFunctions.
Local Open Scope R_scope.

Notation pi := (Un Acos (Int (-1))).

Lemma acos_minus_one : acos (-1) = PI.
Proof. unfold acos; destruct (Rle_dec _ _); lra. Qed.

Lemma arccosine_by_arcsine x : acos x = PI / 2 - asin x.
Proof. unfold acos, asin; repeat destruct (Rle_dec _ _); lra. Qed.

Lemma half_power x : positive_power x (1 / 2) = sqrt x.
Proof. symmetry; apply (sqrt_is_root (fun _ => x) (Var 0)). Qed.

Ltac circular := unfolded; rewrite ?acos_minus_one, ?half_power.

(** * The arcsine is continuous, also at the ends of its domain *)

Lemma arcsine_slope x : -1 < x < 1 -> derivable_pt_lim asin x (/ positive_power (1 - x * x) (1 / 2)).
Proof.
  intro X; apply (derive_pt_eq_1 _ _ _ (derivable_pt_asin x X)). rewrite derive_pt_asin, half_power; apply Rmult_1_l.
Qed.

Lemma arcsine_clamped x : x <= -1 /\ asin x = - (PI / 2) \/ 1 <= x /\ asin x = PI / 2 \/ sin (asin x) = x.
Proof.
  destruct (Rle_dec x (-1)), (Rle_dec 1 x); try (right; right; apply sin_asin; lra);
    unfold asin; repeat destruct (Rle_dec _ _); lra.
Qed.

Lemma arcsine_above x y : - (PI / 2) <= y <= PI / 2 -> sin y < x -> y <= asin x.
Proof.
  intros Y H; pose proof (asin_bound x); pose proof (SIN_bound y).
  pose proof (sin_increasing_1 (asin x) y). destruct (arcsine_clamped x) as [|[]]; lra.
Qed.

Lemma arcsine_stays_above x eps : 0 < eps -> exists d, 0 < d /\ forall y, x - d < y -> asin x - eps <= asin y.
Proof.
  intro E; pose proof (asin_bound x). destruct (Rle_dec (asin x - eps) (- (PI / 2))).
  - exists 1; split; [lra|]. intros y _; pose proof (asin_bound y); lra.
  - exists (x - sin (asin x - eps)); split; [|intros; apply arcsine_above; lra].
    assert (sin (asin x - eps) < sin (asin x)) by (apply sin_increasing_1; lra).
    pose proof (SIN_bound (asin x)). destruct (arcsine_clamped x) as [|[]]; lra.
Qed.

Lemma arcsine_continuous x : continuity_pt asin x.
Proof.
  intros eps E. destruct (arcsine_stays_above x (eps / 2)) as (c & C & Low); [lra|].
  destruct (arcsine_stays_above (- x) (eps / 2)) as (d & D & High); [lra|].
  exists (Rmin c d); split; [now apply Rmin_pos|]. intros y [_ [Y1%Rabs_def2 Y2%Rabs_def2]%Rmin_Rgt_l].
  specialize (Low y); specialize (High (- y)); rewrite !asin_opp in High. apply Rabs_def1; lra.
Qed.

(** * Values *)

Lemma sin_at_0 v : Equal v (Un Sin (Int 0)) (Int 0).
Proof. apply sin_0. Qed.
Lemma sin_at_30 v : Equal v (Un Sin (pi / Int 6)) (Int 1 / Int 2).
Proof. circular; apply sin_PI6. Qed.
Lemma sin_at_45 v : Equal v (Un Sin (pi / Int 4)) (Un Inv (Un (Root 1 2) (Int 2))).
Proof. circular; rewrite sin_PI4; apply Rmult_1_l. Qed.
Lemma sin_at_60 v : Equal v (Un Sin (pi / Int 3)) (Un (Root 1 2) (Int 3) / Int 2).
Proof. circular; apply sin_PI3. Qed.
Lemma sin_at_90 v : Equal v (Un Sin (pi / Int 2)) (Int 1).
Proof. circular; apply sin_PI2. Qed.
Lemma asin_at_0 v : Equal v (Un Asin (Int 0)) (Int 0).
Proof. apply asin_0. Qed.
Lemma asin_at_1 v : Equal v (Un Asin (Int 1)) (pi / Int 2).
Proof. circular; apply asin_1. Qed.
Lemma acos_at_0 v : Equal v (Un Acos (Int 0)) (pi / Int 2).
Proof. circular; apply acos_0. Qed.
Lemma acos_at_1 v : Equal v (Un Acos (Int 1)) (Int 0).
Proof. apply acos_1. Qed.
Lemma atan_at_0 v : Equal v (Un Atan (Int 0)) (Int 0).
Proof. apply atan_0. Qed.
Lemma atan_at_1 v : Equal v (Un Atan (Int 1)) (pi / Int 4).
Proof. circular; apply atan_1. Qed.

(** * Symmetries and identities *)

Lemma sin_reflected v a : Equal v (Un Sin a) (Un Neg (Un Sin (Un Neg a))).
Proof. circular; rewrite sin_neg; ring. Qed.
Lemma cos_reflected v a : Equal v (Un Cos a) (Un Cos (Un Neg a)).
Proof. circular; now rewrite cos_neg. Qed.
Lemma asin_reflected v a : Equal v (Un Asin a) (Un Neg (Un Asin (Un Neg a))).
Proof. circular; rewrite asin_opp; ring. Qed.
Lemma acos_reflected v a : Equal v (Un Acos a) (pi - Un Acos (Un Neg a)).
Proof. circular; rewrite acos_opp; ring. Qed.
Lemma atan_reflected v a : Equal v (Un Atan a) (Un Neg (Un Atan (Un Neg a))).
Proof. circular; rewrite atan_opp; ring. Qed.

Lemma cos_is_sin v a : Equal v (Un Cos a) (Un Sin (a + pi / Int 2)).
Proof. circular; rewrite cos_sin; f_equal; ring. Qed.
Lemma sin_half_turn_up v a : Equal v (Un Sin a) (Un Neg (Un Sin (a + pi))).
Proof. circular; rewrite neg_sin; ring. Qed.
Lemma sin_half_turn_down v a : Equal v (Un Sin a) (Un Neg (Un Sin (a - pi))).
Proof. circular; rewrite <- neg_sin; f_equal; ring. Qed.
Lemma sin_supplement v a : Equal v (Un Sin a) (Un Sin (pi - a)).
Proof. circular; now rewrite sin_PI_x. Qed.

Lemma sin_of_sum v a b : Equal v (Un Sin (a + b) - Un Sin a * Un Cos b - Un Cos a * Un Sin b) (Int 0).
Proof. circular; rewrite sin_plus; ring. Qed.
Lemma cos_of_sum v a b : Equal v (Un Cos (a + b) - Un Cos a * Un Cos b + Un Sin a * Un Sin b) (Int 0).
Proof. circular; rewrite cos_plus; ring. Qed.
Lemma on_circle v a : Equal v (Un Sin a * Un Sin a + Un Cos a * Un Cos a - Int 1) (Int 0).
Proof. circular; rewrite <- (sin2_cos2 (value v a)); unfold Rsqr; ring. Qed.
Lemma asin_equation {v a} : Signed v Nonnegative (Int 1 + a) -> Signed v Nonnegative (Int 1 - a) ->
  Equal v (Un Sin (Un Asin a) - a) (Int 0).
Proof. circular; intros; rewrite sin_asin; lra. Qed.
Lemma acos_equation {v a} : Signed v Nonnegative (Int 1 + a) -> Signed v Nonnegative (Int 1 - a) ->
  Equal v (Un Cos (Un Acos a) - a) (Int 0).
Proof. circular; intros; rewrite cos_acos; lra. Qed.
Lemma atan_equation v a : Equal v (Un Sin (Un Atan a) - a * Un Cos (Un Atan a)) (Int 0).
Proof. circular; rewrite sin_atan, cos_atan; lra. Qed.

(** * Ranges and signs *)

Lemma sin_least v a : Signed v Nonnegative (Un Sin a + Int 1).
Proof. circular; pose proof (SIN_bound (value v a)); lra. Qed.
Lemma sin_greatest v a : Signed v Nonnegative (Int 1 - Un Sin a).
Proof. circular; pose proof (SIN_bound (value v a)); lra. Qed.
Lemma cos_least v a : Signed v Nonnegative (Un Cos a + Int 1).
Proof. circular; pose proof (COS_bound (value v a)); lra. Qed.
Lemma cos_greatest v a : Signed v Nonnegative (Int 1 - Un Cos a).
Proof. circular; pose proof (COS_bound (value v a)); lra. Qed.
Lemma asin_least v a : Signed v Nonnegative (Un Asin a + pi / Int 2).
Proof. circular; pose proof (asin_bound (value v a)); lra. Qed.
Lemma asin_greatest v a : Signed v Nonnegative (pi / Int 2 - Un Asin a).
Proof. circular; pose proof (asin_bound (value v a)); lra. Qed.
Lemma acos_least v a : Signed v Nonnegative (Un Acos a).
Proof. apply acos_bound. Qed.
Lemma acos_greatest v a : Signed v Nonnegative (pi - Un Acos a).
Proof. circular; pose proof (acos_bound (value v a)); lra. Qed.
Lemma atan_least v a : Signed v Positive (Un Atan a + pi / Int 2).
Proof. circular; pose proof (atan_bound (value v a)); lra. Qed.
Lemma atan_greatest v a : Signed v Positive (pi / Int 2 - Un Atan a).
Proof. circular; pose proof (atan_bound (value v a)); lra. Qed.

Lemma sin_sign {v s a} : Signed v Nonnegative a -> Signed v Nonnegative (pi - a) -> Signed v s (a * (pi - a)) ->
  Signed v s (Un Sin a).
Proof.
  circular; intros A B; apply has_like; [nra| |intro; apply sin_gt_0; nra].
  intros [->|E]%Rmult_integral; [apply sin_0|]. replace (value v a) with PI by lra; apply sin_PI.
Qed.

Lemma atan_order {v s a b} : Signed v s (a - b) -> Signed v s (Un Atan a - Un Atan b).
Proof.
  circular; pose proof (atan_increasing (value v a) (value v b)); pose proof (atan_increasing (value v b) (value v a)).
  apply has_like; try lra. intros ->%Rminus_diag_uniq; ring.
Qed.

Lemma asin_order {v s a b} : Signed v Nonnegative (Int 1 + a) -> Signed v Nonnegative (Int 1 - a) ->
  Signed v Nonnegative (Int 1 + b) -> Signed v Nonnegative (Int 1 - b) ->
  Signed v s (a - b) -> Signed v s (Un Asin a - Un Asin b).
Proof.
  circular; generalize (value v a) (value v b); intros x y; intros ? ? ? ?.
  pose proof (asin_bound x); pose proof (asin_bound y).
  pose proof (sin_increasing_0 (asin x) (asin y)) as L; pose proof (sin_increasing_0 (asin y) (asin x)) as G.
  rewrite !sin_asin in L, G by lra. apply has_like; try lra. intros ->%Rminus_diag_uniq; ring.
Qed.

Lemma acos_order {v s a b} : Signed v s (Un Asin a - Un Asin b) -> Signed v s (Un Acos b - Un Acos a).
Proof. circular; rewrite !arccosine_by_arcsine; apply has_like; lra. Qed.

(** * Eight digits of π *)

Lemma pi_digits : 314159265 / 100000000 <= PI <= 314159266 / 100000000.
Proof. pose proof (PI_2_3_7_ineq 4) as H; unfold sum_f_R0, tg_alt, PI_2_3_7_tg, Ratan_seq in H; simpl in H; lra. Qed.

Lemma pi_floor v : Signed v Nonnegative (pi - Int 314159265 / Int 100000000).
Proof. circular; pose proof pi_digits; lra. Qed.
Lemma pi_ceiling v : Signed v Nonpositive (pi - Int 314159266 / Int 100000000).
Proof. circular; pose proof pi_digits; lra. Qed.
