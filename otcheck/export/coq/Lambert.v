(** Lambert's function W: the inverse of w ↦ w exp w on w ≥ −1. Below −1/e it is taken to be −1.

    Statements use [lambertw] of Smooth.v, which says nothing below 0. This one agrees with it from 0
    up, and is continuous everywhere, as the mean value theorem needs at the end of a segment. *)
From Coq Require Import Reals Lra Psatz.
Local Open Scope R_scope.

Lemma product_slope w : derivable_pt_lim (fun w => w * exp w) w ((1 + w) * exp w).
Proof.
  replace (_ * exp w) with (1 * exp w + w * exp w) by ring.
  apply (derivable_pt_lim_mult id exp); [apply derivable_pt_lim_id|apply derivable_pt_lim_exp].
Qed.

Lemma product_mean_value a b : a < b -> exists c, b * exp b - a * exp a = (1 + c) * exp c * (b - a) /\ a < c < b.
Proof. intro; apply (MVT_cor2 (fun w => w * exp w) (fun w => (1 + w) * exp w)); auto using product_slope. Qed.

Lemma product_rises a b : -1 <= a -> a < b -> a * exp a < b * exp b.
Proof.
  intros A L; destruct (product_mean_value a b L) as (c & E & C). pose proof (exp_pos c).
  assert (0 < (1 + c) * exp c) by nra. nra.
Qed.

Lemma lambert_exists x : {w | -1 <= w /\ w * exp w = Rmax x (- exp (-1))}.
Proof.
  set (y := Rmax x _). assert (- exp (-1) <= y) by apply Rmax_r.
  pose proof (Rle_abs y); pose proof (Rabs_pos y); pose proof (exp_ineq1_le (Rabs y)).
  destruct (IVT_cor (fun w => w * exp w - y) (-1) (Rabs y)) as (w & B & E); [reg|lra| |exists w; lra].
  assert (y <= Rabs y * exp (Rabs y)) by nra. nra.
Qed.

Definition lambert x := proj1_sig (lambert_exists x).

Lemma lambert_least x : -1 <= lambert x.
Proof. apply (proj2_sig (lambert_exists x)). Qed.

Lemma lambert_clamped x : lambert x * exp (lambert x) = Rmax x (- exp (-1)).
Proof. apply (proj2_sig (lambert_exists x)). Qed.

Lemma lambert_inverse x : - exp (-1) <= x -> lambert x * exp (lambert x) = x.
Proof. intro; now rewrite lambert_clamped, Rmax_left. Qed.

Lemma lambert_above x w : w * exp w <= x -> w <= lambert x.
Proof.
  intro H; apply Rnot_lt_le; intros L%product_rises; [|apply lambert_least].
  rewrite lambert_clamped in L. pose proof (Rmax_l x (- exp (-1))); lra.
Qed.

Lemma lambert_below x w : -1 <= w -> x <= w * exp w -> lambert x <= w.
Proof.
  intros W H; apply Rnot_lt_le; intros L%product_rises; trivial. rewrite lambert_clamped in L.
  revert L; apply Rmax_case; [lra|]. destruct W as [W| <-]; [apply product_rises in W|]; lra.
Qed.

Lemma lambert_zero : lambert 0 = 0.
Proof. apply Rle_antisym; [apply lambert_below|apply lambert_above]; lra. Qed.

Lemma lambert_inside x : - exp (-1) < x -> -1 < lambert x.
Proof.
  intro H; destruct (lambert_least x) as [|E]; trivial.
  pose proof (lambert_inverse x) as I; rewrite <- E in I; lra.
Qed.

Lemma lambert_continuous x : continuity_pt lambert x.
Proof.
  intros eps E. set (w := lambert x). pose proof (lambert_least x) as W; fold w in W.
  pose proof (lambert_clamped x) as C; fold w in C. pose proof (Rmax_l x (- exp (-1))).
  set (a := w - eps / 2); set (b := w + eps / 2).
  assert (B : w * exp w < b * exp b) by (apply product_rises; unfold b; lra).
  assert (A : exists d, 0 < d /\ forall y, x - d < y -> a <= lambert y).
  { destruct (Rle_dec a (-1)).
    - exists 1; split; [lra|]. intros y _; pose proof (lambert_least y); lra.
    - assert (a * exp a < w * exp w) by (apply product_rises; unfold a in *; lra).
      assert (-1 * exp (-1) < a * exp a) by (apply product_rises; lra).
      exists (x - a * exp a); split; [revert C; apply Rmax_case; lra|]. intros; apply lambert_above; lra. }
  destruct A as (d & D & A). exists (Rmin d (b * exp b - x)); split; [apply Rmin_pos; lra|].
  intros y [_ [Y1%Rabs_def2 Y2%Rabs_def2]%Rmin_Rgt_l].
  assert (a <= lambert y) by (apply A; lra).
  assert (lambert y <= b) by (apply lambert_below; unfold b in *; lra).
  apply Rabs_def1; fold w; unfold a, b in *; lra.
Qed.

Lemma lambert_slope x : - exp (-1) < x -> derivable_pt_lim lambert x (exp (- lambert x) / (1 + lambert x)).
Proof.
  intros X eps E. set (w := lambert x). assert (W : -1 < w) by now apply lambert_inside.
  assert (C : continuity_pt (fun c => exp (- c) / (1 + c)) w) by (reg; lra).
  destruct (C eps E) as (alpha & A & Near). destruct (lambert_continuous x alpha A) as (d & D & Close).
  assert (P : 0 < Rmin d (x + exp (-1))) by (apply Rmin_pos; lra).
  exists (mkposreal _ P); intros h H [H1 H2%Rabs_def2]%Rmin_Rgt_l. set (z := lambert (x + h)).
  assert (Z : Rabs (z - w) < alpha).
  { apply Close; repeat split; [lra|]. simpl; unfold R_dist. now replace (x + h - x) with h by ring. }
  assert (G : z * exp z - w * exp w = h) by (unfold z, w; rewrite !lambert_inverse; lra).
  assert (-1 <= z) by apply lambert_least. apply Rabs_def2 in Z.
  assert (M : exists c, h = (1 + c) * exp c * (z - w) /\ (w < c < z \/ z < c < w)).
  { destruct (Rtotal_order w z) as [L|[L|L]]; [|rewrite L in G; lra|];
      destruct (product_mean_value _ _ L) as (c & ?); exists c; lra. }
  destruct M as (c & M & B). pose proof (exp_pos c). rewrite M at 1.
  replace ((z - w) / _) with (exp (- c) / (1 + c)) by (rewrite exp_Ropp; field; lra).
  apply Near; repeat split; [lra|]. apply Rabs_def1; lra.
Qed.
