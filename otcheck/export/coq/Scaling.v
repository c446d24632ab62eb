(** Every entropic transport problem has an optimal plan, which is a scaling of its kernel. *)

From Coq Require Import Classical.
From OTCheck Require Import Couplings.

Section Problem.
Variables (I J : Finite) (r : I -> R) (c : J -> R) (M : I -> J -> R).
Hypotheses (A : is_law r) (B : is_law c).
Let dual f g := (Σ (i : I), f i * r i) + (Σ (j : J), g j * c j).

(** Tarski's theorem: a monotone map of a box has a fixed point. *)
Lemma fixed_point b (T : (I -> R) -> I -> R) :
  (forall u i, 1 <= T u i <= b) ->
  (forall u w, (forall i, 1 <= u i <= w i) -> forall i, T u i <= T w i) ->
  exists u, forall i, u i = T u i.
Proof.
  intros X Y.
  pose (sub u := forall i, 1 <= u i <= T u i).
  assert (S1 : sub (fun _ => 1)) by (intro i; generalize (X (fun _ => 1) i); lra).
  assert (C : forall i, {m | is_lub (fun x => exists u, sub u /\ x = u i) m}).
  { intro i; apply completeness; eauto. exists b; intros x (u & U & ->).
    generalize (U i) (X u i); lra. }
  pose (m i := proj1_sig (C i)).
  assert (Up : forall u, sub u -> forall i, u i <= m i)
    by (intros u U i; apply (proj2_sig (C i)); eauto).
  assert (Sm : sub m).
  { intro i; split. apply (Up _ S1). apply (proj2_sig (C i)); intros x (u & U & ->).
    apply Rle_trans with (T u i). apply U. apply Y; split; [apply U|auto]. }
  exists m; intro i; apply Rle_antisym. apply Sm. apply Up; intro k; split. apply X. now apply Y.
Qed.

Lemma mean_positive (K : Finite) p f : is_law p -> (forall i, 0 < f i) -> 0 < Σ (i : K), p i * f i.
Proof.
  intros [X Y] H. apply Rlt_le_trans with (Σ (i : K), p i * minimum f).
  rewrite sum_scale_r, Y, Rmult_1_l; apply H. apply sum_le; intro i.
  generalize (X i) (minimum_bound f i); simpl; nra.
Qed.

(** Sinkhorn's map is monotone, so cut off to a box it has a fixed point. Counting mass shows that
    the cut is idle. *)
Lemma scaling (K : I -> J -> R) :
  (forall i j, 0 < K i j) -> exists u v, (forall i, 0 < u i) /\ (forall j, 0 < v j) /\
  coupling r c (fun i j => r i * u i * (c j * (v j * K i j))).
Proof.
  intro P.
  pose (V u j := / Σ (i : I), r i * (u i * K i j)).
  pose (W u i := Σ (j : J), c j * (V u j * K i j)).
  assert (Sp : forall u, (forall i, 0 < u i) -> forall j, 0 < Σ (i : I), r i * (u i * K i j))
    by (intros; apply mean_positive; auto using Rmult_lt_0_compat).
  assert (Vp : forall u, (forall i, 0 < u i) -> forall j, 0 < V u j)
    by (intros; now apply Rinv_0_lt_compat, Sp).
  assert (Wp : forall u, (forall i, 0 < u i) -> forall i, 0 < W u i)
    by (intros; apply mean_positive; auto using Rmult_lt_0_compat).
  assert (exists b, 1 <= b /\ forall i k j, K i j <= b * K k j) as (b & B1 & Bk).
  { pose (F (p : times I J) := K (left_of p) (right_of p)).
    assert (0 < minimum F) by apply P.
    assert (E : maximum F / minimum F * minimum F = maximum F) by (field; lra).
    exists (maximum F / minimum F).
    assert (Q : forall i j, minimum F <= K i j <= maximum F)
      by (intros i j; generalize (minimum_bound F (pair_of i j)) (maximum_bound F (pair_of i j));
      change (F (pair_of i j)) with (K i j); unfold has_sign; lra).
    assert (1 <= maximum F / minimum F) by (generalize (Q (any I) (any J)); nra). split; auto.
    intros i k j; generalize (Q i j) (Q k j); nra. }
  destruct (fixed_point b (fun u i => Rmax 1 (Rmin b (/ W u i)))) as [u U]. intros; piecewise.
  { intros u w H i.
    assert (Pu : forall i, 0 < u i) by (intro k; specialize (H k); lra).
    assert (Pw : forall i, 0 < w i) by (intro k; specialize (H k); lra).
    apply Rle_max_compat_l, Rle_min_compat_l, Rinv_le_contravar; auto. apply sum_le; intro j.
    apply Rmult_le_compat_l, Rmult_le_compat_r, Rinv_le_contravar; auto. apply B. now left.
    apply sum_le; intro k. apply Rmult_le_compat_l, Rmult_le_compat_r. apply A. now left. apply H. }
  assert (Pu : forall i, 0 < u i) by (intro i; rewrite U; piecewise). exists u, (V u).
  split; auto. split; auto.
  assert (Col : forall j, Σ (i : I), r i * u i * (c j * (V u j * K i j)) = c j).
  { intro j.
    rewrite (sum_ext _ _ (fun i => c j * V u j * (r i * (u i * K i j)))), sum_scale_l
      by (intro; lra).
    unfold V; field. now apply Rgt_not_eq, Sp. }
  repeat split; auto. intros i j; repeat apply Rmult_le_pos; try apply A; try apply B; left; auto.
  intro i; rewrite sum_scale_l; fold (W u i).
  assert (Mass : Σ (i : I), r i * (u i * W u i - 1) = 0).
  { rewrite (sum_ext _ _ (fun i => (Σ (j : J), r i * u i * (c j * (V u j * K i j))) - r i)),
    sum_sub, sum_swap, (sum_ext _ _ _ Col), (proj2 A), (proj2 B).
    lra. intro; rewrite sum_scale_l; unfold W; lra. }
  assert (Inv : forall k, W u k * / W u k = 1) by (intro; apply Rinv_r, Rgt_not_eq; now apply Wp).
  assert (exists s, s <> 0 /\ forall k, 0 <= s * (u k * W u k - 1)) as (s & S0 & S).
  { destruct (classic (exists k, / W u k < 1)) as [[k H]|H]; [exists 1|exists (-1)];
    (split; [lra|]); intro n; generalize (Inv n) (Wp u Pu n).
    assert (W u k <= b * W u n).
    { unfold W; rewrite <- sum_scale_l; apply sum_le; intro j.
      generalize (Bk k n j) (Rmult_le_pos _ _ (proj1 B j) (Rlt_le _ _ (Vp u Pu j))); nra. }
    assert (1 <= W u k) by (generalize (Inv k) (Wp u Pu k); nra). intros.
    assert (/ W u n <= b) by nra.
    assert (/ W u n <= u n) by (rewrite U, Rmin_right by auto; apply Rmax_r). nra.
    assert (1 <= / W u n) by (apply Rnot_lt_le; eauto).
    assert (u n <= / W u n) by (rewrite U; apply Rmax_lub; auto using Rmin_r). nra. }
  assert (Z := fun k => Rmult_le_pos _ _ (proj1 A k) (S k)).
  generalize (term_le_sum I _ i Z) (Z i).
  rewrite (sum_ext _ _ (fun k => s * (r k * (u k * W u k - 1)))), sum_scale_l, Mass by (intro; lra).
  intros. apply (Rmult_eq_reg_l s); auto; lra.
Qed.

(** Any coupling exceeds the scaled kernel by its divergence from it. *)
Theorem entropic_optimum l : 0 < l -> exists P f g, entropic_optimal r c M l P f g.
Proof.
  intro L. destruct (scaling (fun i j => exp (- (l * M i j)))) as (u & v & U & V & C).
  intros; apply exp_pos. set (P := fun i j => _) in C.
  pose (f i := ln (r i * u i) / l).
  pose (g j := ln (c j * v j) / l).
  assert (G : forall i j, r i <> 0 -> c j <> 0 -> P i j = exp (l * (f i + g j - M i j))).
  { intros i j ? ?.
    replace (l * _) with (ln (r i * u i) + ln (c j * v j) + - (l * M i j))
      by (unfold f, g; field; lra).
    generalize (proj1 A i) (proj1 B j); intros.
    rewrite !exp_plus, !exp_ln by (apply Rmult_lt_0_compat; auto; lra). unfold P; lra. }
  assert (In : forall Q, coupling r c Q ->
    forall i j, Q i j = 0 \/ P i j = exp (l * (f i + g j - M i j))).
  { intros Q (X & Y & Z) i j. destruct (Req_dec (Q i j) 0); auto. right.
    generalize (X i j) (term_le_sum J (fun j => Q i j) j (X i))
      (term_le_sum I (fun i => Q i j) i (fun i => X i j)).
    rewrite Y, Z; intros; apply G; lra. }
  assert (Val : forall Q, coupling r c Q ->
    entropic Q M l = dual f g + (Σ (i : I), Σ (j : J), Q i j * (ln (Q i j) - ln (P i j))) * / l).
  { intros Q D. unfold dual; rewrite (dual_value _ _ _ _ _ D). unfold entropic, price, Rdiv.
    do 2 (rewrite <- !sum_scale_r, <- !sum_add; apply sum_ext; intro).
    destruct (In Q D i i0) as [-> | ->]. lra. rewrite ln_exp; field; lra. }
  exists P, (fun i => f i - sum I f / card I), (fun j => g j + sum I f / card I). split; auto.
  repeat split.
  - intros Q D. rewrite (Val P), (Val Q) by auto. apply Rplus_le_compat_l, Rmult_le_compat_r.
    left; now apply Rinv_0_lt_compat. apply sum_le; intro i.
    apply Rle_trans with (Σ (j : J), (Q i j - P i j)). rewrite sum_sub.
    change (sum J (Q i)) with (Σ (j : J), Q i j). change (sum J (P i)) with (Σ (j : J), P i j).
    rewrite (proj1 (proj2 C)), (proj1 (proj2 D)), (sum_ext _ _ (fun _ => 0)), sum_const
      by (intro; lra).
    lra. apply sum_le; intro j.
    assert (W : has_log (Q i j) (P i j) (ln (P i j))).
    { split. apply C. destruct (In Q D i j) as [-> | E]. lra. split; auto.
      rewrite E; apply exp_pos. }
    generalize (rule_tangent (proj1 D i j) W); unfold has_sign; lra.
  - rewrite sum_sub, sum_const. field. apply Rgt_not_eq, card_pos.
  - intros; rewrite G by auto. f_equal; lra.
Qed.

End Problem.
