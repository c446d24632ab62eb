(** Derivatives of formulas, and the mean value theorem as a rule about signs. *)
From Coq Require Import Reals Lra Psatz List ZArith Bool.
From OTCheck Require Import Lambert RealFormulas RealSigns RealIdentities RealFunctions RealCircular.
Import ListNotations.
Local Open Scope R_scope.

(* The derivative of the function [f] at [a]. *)
Definition slope f a : expr :=
  match f with
  | Neg => Int (-1)
  | Inv => Un Neg (Un Inv a * Un Inv a)
  | Pow n => Int (Z.of_nat n) * Un (Pow (pred n)) a
  | Root p q => Int p / Int (Zpos q) * Un f a / a
  | Exp => Un Exp a
  | Ln => Un Inv a
  | XLogX => Un XLogX a / a + Int 1
  | Lambert => Un Exp (Un Neg (Un Lambert a)) / (Un Lambert a + Int 1)
  | Sin => Un Cos a
  | Cos => Un Neg (Un Sin a)
  | Atan => Un Inv (Int 1 + a * a)
  | Asin => Un Inv (Un (Root 1 2) (Int 1 - a * a))
  | Acos => Un Neg (Un Inv (Un (Root 1 2) (Int 1 - a * a)))
  | Sqrt | NthRoot _ | Abs | LambertW => Int 0
  end%E.

Fixpoint derivative i e : expr :=
  if free_of i e then Int 0 else
  match e with
  | Un f a => slope f a * derivative i a
  | Bin Add a b => derivative i a + derivative i b
  | Bin Sub a b => derivative i a - derivative i b
  | Bin Mul a b => derivative i a * b + a * derivative i b
  | _ => Int 1
  end%E.

(* What makes [f] continuous at [a], or with [smooth] differentiable there. *)
Definition condition (smooth : bool) f a : claim :=
  match f with
  | Neg | Pow _ | Exp | Sin | Cos | Atan => Truth
  | Inv => Has Nonzero a
  | Ln => Has Positive a
  | Root (Zpos _) _ | XLogX => if smooth then Has Positive a else Truth
  | Lambert => if smooth then Has Positive (a + Un Exp (Int (-1))) else Truth
  | Asin | Acos => if smooth then And (Has Positive (Int 1 + a)) (Has Positive (Int 1 - a)) else Truth
  | _ => Falsity
  end.

Fixpoint regular smooth facts i e :=
  free_of i e ||
  match e with
  | Un f a => shown facts true (condition smooth f a) && regular smooth facts i a
  | Bin (Add | Sub | Mul) a b => regular smooth facts i a && regular smooth facts i b
  | Bin _ _ _ => false
  | _ => true
  end.

Lemma slope_near f g x l : (exists d, 0 < d /\ forall y, x - d < y < x + d -> f y = g y) ->
  derivable_pt_lim f x l -> derivable_pt_lim g x l.
Proof. intros (d & D & E); apply (derivable_pt_lim_locally_ext f g x (x - d) (x + d)); trivial; lra. Qed.

Lemma slope_equal f x l m : derivable_pt_lim f x l -> l = m -> derivable_pt_lim f x m.
Proof. now intros H <-. Qed.

Lemma power_slope c x : 0 < x -> derivable_pt_lim (fun y => positive_power y c) x (c * positive_power x c / x).
Proof.
  intro X; apply (slope_near (fun y => Rpower y c)).
  - exists x; split; trivial. intros; rewrite power_of_positive; trivial; lra.
  - eapply slope_equal; [now apply derivable_pt_lim_power|].
    unfold Rminus; rewrite Rpower_plus, Rpower_Ropp, Rpower_1, power_of_positive by trivial. unfold Rpower; lra.
Qed.

Lemma xlogx_slope x : 0 < x -> derivable_pt_lim (fun y => y * ln y) x (x * ln x / x + 1).
Proof.
  intro; eapply slope_equal.
  - apply (derivable_pt_lim_mult id ln); [apply derivable_pt_lim_id|now apply derivable_pt_lim_ln].
  - unfold id; field; lra.
Qed.

Lemma slope_right v f a : Holds v (condition true f a) ->
  derivable_pt_lim (unary_value f) (value v a) (value v (slope f a)).
Proof.
  destruct f as [| |n|[]| | | | | | | | | | | | |]; try easy; cbn [condition Holds slope]; unfolded;
    generalize (value v a); intros x H.
  - apply (derivable_pt_lim_opp id), derivable_pt_lim_id.
  - eapply slope_equal; [apply (derivable_pt_lim_ext (fun y => 1 / y)); [intro; apply Rmult_1_l|]|].
    + apply (derivable_pt_lim_div (fun _ => 1) id); [apply derivable_pt_lim_const|apply derivable_pt_lim_id|trivial].
    + unfold id, Rsqr; now field.
  - rewrite <- INR_IZR_INZ; apply derivable_pt_lim_pow.
  - now apply power_slope.
  - apply derivable_pt_lim_exp.
  - now apply derivable_pt_lim_ln.
  - now apply xlogx_slope.
  - rewrite Rplus_comm; apply lambert_slope; lra.
  - apply derivable_pt_lim_sin.
  - apply derivable_pt_lim_cos.
  - eapply slope_equal; [apply derivable_pt_lim_atan|f_equal; ring].
  - apply arcsine_slope; lra.
  - apply (derivable_pt_lim_ext (fun y => PI / 2 - asin y)); [intro; symmetry; apply arccosine_by_arcsine|].
    rewrite <- Rminus_0_l. apply (derivable_pt_lim_minus (fun _ => PI / 2) asin); [apply derivable_pt_lim_const|apply arcsine_slope; lra].
Qed.

Lemma smooth_continuous f x l : derivable_pt_lim f x l -> continuity_pt f x.
Proof. intro; apply derivable_continuous_pt; now exists l. Qed.

(* A function that is 0 up to 0, continuous after it, and small just after it. *)
Lemma continuous_from_zero f x : (forall y, y <= 0 -> f y = 0) -> (0 < x -> continuity_pt f x) ->
  (forall eps, 0 < eps -> exists d, 0 < d /\ forall y, 0 < y < d -> Rabs (f y) < eps) -> continuity_pt f x.
Proof.
  intros Z P S; destruct (Rtotal_order x 0) as [X|[->|X]]; auto; intros eps E; simpl; unfold R_dist.
  - exists (- x); split; [lra|]. intros y [_ Y%Rabs_def2]. rewrite !Z by lra; apply Rabs_def1; lra.
  - destruct (S eps E) as (d & D & B); exists d; split; trivial. intros y [_ Y%Rabs_def2].
    rewrite (Z 0), Rminus_0_r by lra. destruct (Rle_dec y 0); [now rewrite Z, Rabs_R0|apply B; lra].
Qed.

Lemma power_continuous c x : 0 < c -> continuity_pt (fun y => positive_power y c) x.
Proof.
  intro C; apply continuous_from_zero; [intros; now apply power_of_other|eauto using smooth_continuous, power_slope|].
  intros eps E; exists (exp (ln eps / c)); split; [apply exp_pos|]. intros y [Y L%(ln_increasing _ _ Y)].
  rewrite ln_exp in L. rewrite power_of_positive, Rabs_pos_eq by auto using Rlt_le, exp_pos.
  rewrite <- (exp_ln eps E); apply exp_increasing. replace (ln eps) with (c * (ln eps / c)) by (field; lra). nra.
Qed.

Lemma ln_of_other x : x <= 0 -> ln x = 0.
Proof. intro; unfold ln; destruct (Rlt_dec 0 x); [exfalso|]; lra. Qed.

Lemma xlogx_continuous x : continuity_pt (fun y => y * ln y) x.
Proof.
  apply continuous_from_zero; [intros; rewrite ln_of_other; lra|eauto using smooth_continuous, xlogx_slope|].
  intros eps E; exists (Rmin 1 (eps * eps / 4)); split; [apply Rmin_pos; nra|]. intros y [Y [Y1 Y2]%Rmin_Rgt_l].
  (* With y = r², −y ln y = 2r² ln(1/r) ≤ 2r. *)
  pose proof (sqrt_lt_R0 y Y) as P; pose proof (sqrt_sqrt y (Rlt_le _ _ Y)) as S. set (r := sqrt y) in *.
  pose proof (exp_ineq1_le (- ln r)) as I. rewrite exp_Ropp, exp_ln in I by trivial.
  assert (ln r < 0) by (rewrite <- ln_1; apply ln_increasing; nra).
  assert (r * / r = 1) by (field; lra). assert (- (r * ln r) < 1) by nra. assert (2 * r < eps) by nra.
  rewrite <- S, ln_mult by trivial. apply Rabs_def1; nra.
Qed.

Lemma function_continuous v f a : Holds v (condition false f a) -> continuity_pt (unary_value f) (value v a).
Proof.
  destruct f as [| |n|[]| | | | | | | | | | | | |]; try easy; intro H;
    try (eapply smooth_continuous, slope_right; exact H).
  - apply power_continuous, Rdiv_lt_0_compat; apply IZR_positive.
  - apply xlogx_continuous.
  - apply lambert_continuous.
  - apply arcsine_continuous.
  - apply (continuity_pt_locally_ext (fun y => PI / 2 - asin y) _ 1); [lra|intros; symmetry; apply arccosine_by_arcsine|].
    apply (continuity_pt_minus (fun _ => PI / 2) asin); [now apply continuity_pt_const|apply arcsine_continuous].
Qed.

Section OneVariable.
Variables (v : point) (i : nat).
Let along e t := value (moved v i t) e.

Lemma free_slope e t : free_of i e = true -> derivable_pt_lim (along e) t 0.
Proof.
  intro; apply (derivable_pt_lim_ext (fun _ => value v e)); [|apply derivable_pt_lim_const].
  intro; symmetry; now apply value_moved.
Qed.

Lemma variable_slope j t : free_of i (Var j) = false -> derivable_pt_lim (along (Var j)) t 1.
Proof. unfold along; simpl; unfold moved; intros ->%negb_false_iff; apply derivable_pt_lim_id. Qed.

Lemma derivative_right facts t e : Known (moved v i t) facts -> regular true facts i e = true ->
  derivable_pt_lim (along e) t (along (derivative i e) t).
Proof.
  intro K; induction e as [z|j|f a IH|f a IHa b IHb]; cbn [regular derivative];
    destruct (free_of i _) eqn:F at 1; rewrite F; try easy; try (intros _; now apply free_slope); cbn [orb].
  - intros _; now apply variable_slope.
  - intros [C%(evident K) A%IH]%andb_prop. apply (derivable_pt_lim_comp (along a) (unary_value f)); trivial.
    now apply slope_right.
  - destruct f; try easy; intros [A%IHa B%IHb]%andb_prop.
    + now apply (derivable_pt_lim_plus (along a) (along b)).
    + now apply (derivable_pt_lim_minus (along a) (along b)).
    + now apply (derivable_pt_lim_mult (along a) (along b)).
Qed.

Lemma formula_continuous facts t e : Known (moved v i t) facts -> regular false facts i e = true ->
  continuity_pt (along e) t.
Proof.
  intro K; induction e as [z|j|f a IH|f a IHa b IHb]; cbn [regular];
    destruct (free_of i _) eqn:F at 1; try easy;
    try (intros _; eapply smooth_continuous; now apply free_slope); cbn [orb].
  - intros _; eapply smooth_continuous; now apply variable_slope.
  - intros [C%(evident K) A%IH]%andb_prop. apply (continuity_pt_comp (along a) (unary_value f)); trivial.
    now apply function_continuous.
  - destruct f; try easy; intros [A%IHa B%IHb]%andb_prop.
    + now apply (continuity_pt_plus (along a) (along b)).
    + now apply (continuity_pt_minus (along a) (along b)).
    + now apply (continuity_pt_mult (along a) (along b)).
Qed.
End OneVariable.

(** * Segments *)

(* [w] is on the segment from [v] to the point at which the variable [i] is [a]. It is [open] without its ends. *)
Definition Segment (open : bool) i a v w :=
  exists t, w = moved v i (t * v i + (1 - t) * value v a) /\
            if open then 0 < t < 1 /\ v i <> value v a else 0 <= t <= 1.

Lemma segment_agrees {open i a v w} : Segment open i a v w -> Agree i v w.
Proof. intros (t & -> & _); apply moved_agrees. Qed.

Lemma segment_has_length {i a v w} : Segment true i a v w -> Signed v Nonzero (Var i - a).
Proof. intros (t & _ & H); unfolded; lra. Qed.

Fixpoint affine i e :=
  free_of i e ||
  match e with
  | Var _ => true
  | Bin (Add | Sub) a b => affine i a && affine i b
  | Bin Mul a b => affine i a && free_of i b || free_of i a && affine i b
  | _ => false
  end.

Lemma affine_right v i t x y e : affine i e = true ->
  value (moved v i (t * x + (1 - t) * y)) e = t * value (moved v i x) e + (1 - t) * value (moved v i y) e.
Proof.
  induction e as [z|j|f a IH|f a IHa b IHb]; cbn [affine]; intros [F|H]%orb_prop; try easy;
    try (rewrite !value_moved by trivial; ring).
  - simpl; unfold moved; destruct (j =? i)%nat; ring.
  - destruct f; try easy; simpl.
    1, 2: apply andb_prop in H as [->%IHa ->%IHb]; ring.
    apply orb_prop in H as [[->%IHa F]%andb_prop|[F ->%IHb]%andb_prop]; rewrite !(value_moved _ _ _ _ F); ring.
Qed.

Definition between (open : bool) s t := if open then plus s t else join (plus s t) (join s t).

Lemma on_segment {open i a v w s t r e} : Segment open i a v w -> Signed v s e -> Signed v t (substitute i a e) ->
  affine i e && within (between open s t) r = true -> Signed w r e.
Proof.
  unfold Signed; intros (u & -> & U) S T [A W]%andb_prop; revert W; apply has_within.
  rewrite affine_right, value_unmoved, <- value_substitute by trivial.
  assert (I : 0 < u < 1 -> has (plus s t) (u * value v e + (1 - u) * value v (substitute i a e))).
  { intro; apply has_plus; [revert S|revert T]; apply has_like; nra. }
  destruct open; [tauto|]. apply has_join.
  assert (0 < u < 1 \/ u = 1 \/ u = 0) as [|[-> | ->]] by lra; [tauto|right; apply has_join..].
  - left; revert S; apply has_like; lra.
  - right; revert T; apply has_like; lra.
Qed.

(** * The mean value theorem *)

Lemma mean_value_theorem g g' x y : x < y -> (forall t, x <= t <= y -> continuity_pt g t) ->
  (forall t, x < t < y -> derivable_pt_lim g t (g' t)) -> exists t, x < t < y /\ g y - g x = (y - x) * g' t.
Proof.
  intros L C D.
  destruct (MVT g id x y (fun t B => exist _ _ (D t B)) (fun t _ => derivable_pt_id t) L C) as (t & B & E).
  - intros; apply derivable_continuous_pt, derivable_pt_id.
  - exists t; split; trivial. rewrite derive_pt_id in E. unfold id in E; simpl in E; lra.
Qed.

Fixpoint all_of (facts : list fact) := match facts with [] => Truth | (s, e) :: rest => And (Has s e) (all_of rest) end.

Lemma all_known v facts : Holds v (all_of facts) -> Known v facts.
Proof. induction facts as [|[s e] rest IH]; [constructor|]. intros []; constructor; auto. Qed.

Lemma mean_value {v side s} i a f continuous smooth start rise :
  Signed v side (Var i - a) ->
  (forall w, Segment false i a v w -> Holds w (all_of continuous)) ->
  (forall w, Segment true i a v w -> Holds w (all_of continuous) -> Holds w (all_of smooth)) ->
  (forall w, Segment false i a v w -> Holds w (all_of continuous) -> Equal w (Var i) a -> Signed w start f) ->
  (forall w, Segment true i a v w -> Holds w (all_of continuous) -> Holds w (all_of smooth) ->
     Signed w rise (derivative i f)) ->
  possible rise && free_of i a && regular false continuous i f && regular true smooth i f &&
    within (plus start (times side rise)) s = true ->
  Signed v s f.
Proof.
  intros Side Continuous Smooth Start Rise [[[[P A]%andb_prop C]%andb_prop D]%andb_prop W]%andb_prop.
  revert W; apply has_within. change (has side (v i - value v a)) in Side.
  set (x := v i) in *; set (y := value v a) in *; set (g := fun t => value (moved v i t) f).
  set (g' := fun t => value (moved v i t) (derivative i f)).
  assert (Y : Segment false i a v (moved v i y)) by (exists 0; split; [f_equal; fold y|]; lra).
  assert (G : has start (g y)).
  { apply Start; auto. unfold Equal; simpl; now rewrite moved_at, value_moved. }
  rewrite <- (value_unmoved v i); change (has (plus start (times side rise)) (g x)).
  destruct (Req_dec x y) as [E|N].
  { assert (R : exists r, has rise r).
    { destruct rise as [[] [] []]; try easy; first [exists 0; simpl; lra|exists 1; simpl; lra|exists (-1); simpl; lra]. }
    destruct R as [r R]. replace (g x) with (g y + (x - y) * r) by (rewrite E; ring). now apply has_plus, has_times. }
  assert (On : forall t, exists u, t = u * x + (1 - u) * y) by (intro; exists ((t - y) / (x - y)); field; lra).
  assert (Closed : forall t, x <= t <= y \/ y <= t <= x -> Segment false i a v (moved v i t)).
  { intros t B; destruct (On t) as [u ->]; exists u; split; trivial. destruct (Rdichotomy _ _ N), B; nra. }
  assert (Open : forall t, x < t < y \/ y < t < x -> Segment true i a v (moved v i t)).
  { intros t B; destruct (On t) as [u ->]; exists u; repeat split; trivial; destruct (Rdichotomy _ _ N), B; nra. }
  assert (M : exists t, (x < t < y \/ y < t < x) /\ g x = g y + (x - y) * g' t).
  { destruct (Rdichotomy _ _ N) as [L|L]; destruct (mean_value_theorem g g' _ _ L) as (t & ?).
    1, 4: intros; apply (formula_continuous v i continuous); auto using all_known.
    1, 3: intros; apply (derivative_right v i smooth); trivial; apply all_known, Smooth, Continuous, Closed; auto; lra.
    all: exists t; lra. }
  destruct M as (t & B & ->). assert (Holds (moved v i t) (all_of continuous)) by (apply Continuous, Closed; lra).
  apply has_plus, has_times, Rise; auto.
Qed.
