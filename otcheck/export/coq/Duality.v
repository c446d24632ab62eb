(** Every exact transport problem has an optimal plan and potentials, by Farkas's lemma. *)

From Coq Require Import Classical.
From OTCheck Require Import Couplings.

(** * Farkas's lemma, where [comb x c y] is [x + c y] *)

Section Farkas.
Variables (V K : Type) (comb : V -> R -> V -> V).

Definition linear (a : V -> R) := forall x c y, a (comb x c y) = a x + c * a y.

(** [g] is a combination of the [a k], for [k] in [l], with no negative weight. *)
Inductive cone (l : list K) (a : K -> V -> R) (g : V -> R) : Prop := | cone_zero :
  (forall x, g x = 0) -> cone l a g | cone_add k u h :
  In k l -> 0 <= u -> cone l a h -> (forall x, g x = h x + u * a k x) -> cone l a g.

Lemma cone_wider k l a g : cone l a g -> cone (k :: l) a g.
Proof. induction 1. now apply cone_zero. eapply cone_add; eauto; now right. Qed.

(** By induction on the constraints: project along a point that the last one excludes. *)
Lemma farkas l :
  forall a g, (forall k, linear (a k)) -> linear g ->
  (forall x, (forall k, In k l -> a k x <= 0) -> g x <= 0) -> cone l a g.
Proof.
  induction l as [|k l IH]; intros a g A G H.
  - apply cone_zero; intro x. generalize (H x ltac:(easy)) (H (comb x (-2) x) ltac:(easy)).
    rewrite G; lra.
  - destruct (classic (exists z, (forall j, In j l -> a j z <= 0) /\ 0 < g z)) as [(z & Z & P)|N].
    2: { apply cone_wider, IH; auto. intros x X. apply Rnot_lt_le; eauto. }
    assert (Q : 0 < a k z).
    { apply Rnot_le_lt; intro.
      assert (g z <= 0); [|lra]. apply H; intros j [<-|]; auto. }
    set (p := fun (b : V -> R) x => b x - b z * (a k x / a k z)).
    assert (L : forall b, linear b -> linear (p b))
      by (intros b B x c y; unfold p; rewrite B, A; field; lra).
    assert (E : forall b x, linear b -> p b x = b (comb x (- (a k x / a k z)) z))
      by (intros b x B; unfold p; rewrite B; lra).
    assert (C : cone l (fun j => p (a j)) (p g)).
    { apply IH; auto. intros x X. rewrite E by auto. apply H; intros j [<-|J]; rewrite <- E; auto.
      right; unfold p; field; lra. }
    assert (W : forall f, cone l (fun j => p (a j)) f -> exists h, cone l a h /\ h z <= 0 /\
      forall x, f x = p h x).
    { induction 1 as [f F|f j u f' J U _ (h & X & Y & T) F]. exists (fun _ => 0); repeat split.
      now apply cone_zero. lra. intro; rewrite F; unfold p; lra.
      exists (fun x => h x + u * a j x); repeat split. eapply cone_add; eauto.
      specialize (Z j J); nra. intro; rewrite F, T; unfold p; lra. }
    destruct (W _ C) as (h & X & Y & T).
    apply (cone_add _ _ _ k ((g z - h z) / a k z) h); simpl; auto using cone_wider.
    left; apply Rdiv_lt_0_compat; lra. intro x; specialize (T x); unfold p in T; lra.
Qed.

End Farkas.

(** * Duality *)

Lemma sum_linear (I : Finite) f c g : Σ (i : I), (f i + c * g i) = sum I f + c * sum I g.
Proof. now rewrite sum_add, sum_scale_l. Qed.

Lemma sum_0 (I : Finite) f : Σ (i : I), 0 * f i = 0.
Proof. rewrite sum_scale_l; lra. Qed.

Section Problem.
Variables (I J : Finite) (r : I -> R) (c : J -> R) (M : I -> J -> R).
Hypotheses (A : is_law r) (B : is_law c).
Let dual f g := (Σ (i : I), f i * r i) + (Σ (j : J), g j * c j).
Let feasible (M : I -> J -> R) f g := forall i j, f i + g j <= M i j.
Let unit i j a b := kronecker I i a * kronecker J j b.

Lemma price_linear (P Q N : I -> J -> R) u :
  price (fun i j => P i j + u * Q i j) N = price P N + u * price Q N.
Proof.
  unfold price. rewrite <- sum_linear; apply sum_ext; intro.
  rewrite <- sum_linear; apply sum_ext; intro; lra.
Qed.

Lemma price_unit i j : price (unit i j) M = M i j.
Proof.
  unfold price, unit. rewrite <- (sum_kronecker I i (fun a => M a j)); apply sum_ext; intro a.
  rewrite <- (sum_kronecker J j (fun b => _ * M a b)); apply sum_ext; intro; lra.
Qed.

Lemma price_0 : price (fun _ _ => 0) M = 0.
Proof. unfold price. rewrite (sum_ext _ _ (fun _ => 0)), sum_const. lra. intro; apply sum_0. Qed.

Lemma row_unit i j a : sum J (unit i j a) = kronecker I a i.
Proof. unfold unit; rewrite sum_scale_l, kronecker_mass, kronecker_sym; lra. Qed.

Lemma column_unit i j b : Σ (a : I), unit i j a b = kronecker J b j.
Proof. unfold unit; rewrite sum_scale_r, kronecker_mass, kronecker_sym; lra. Qed.

Lemma weak_duality_scaled t N f g Q :
  feasible N f g -> coupling (fun i => t * r i) (fun j => t * c j) Q -> t * dual f g <= price Q N.
Proof.
  intros F C. apply Rle_trans with (price Q (fun i j => f i + g j)).
  right; rewrite <- (dual_value _ _ _ _ _ C). unfold dual.
  rewrite Rmult_plus_distr_l, <- !sum_scale_l. f_equal; apply sum_ext; intro; lra.
  do 2 (apply sum_le; intro). apply Rmult_le_compat_l. apply C. apply F.
Qed.

Lemma dual_below_price N f g Q : feasible N f g -> coupling r c Q -> dual f g <= price Q N.
Proof.
  intros F (X & Y & Z). rewrite <- (Rmult_1_l (dual f g)). apply weak_duality_scaled; auto.
  repeat split; auto; intro; rewrite ?Y, ?Z; lra.
Qed.

Lemma independent : coupling r c (fun i j => r i * c j).
Proof.
  destruct A as [a b], B as [d e]. repeat split; intros. now apply Rmult_le_pos.
  rewrite sum_scale_l, e; lra. rewrite sum_scale_r, b; lra.
Qed.

Lemma dual_linear f g u f' g' :
  dual (fun i => f i + u * f' i) (fun j => g j + u * g' j) = dual f g + u * dual f' g'.
Proof.
  unfold dual.
  rewrite (sum_ext I _ (fun i => f i * r i + u * (f' i * r i))),
    (sum_ext J _ (fun j => g j * c j + u * (g' j * c j))), !sum_linear by (intro; lra).
  lra.
Qed.

Lemma transform g : feasible M (fun i => Min (j : J), (M i j - g j)) g.
Proof. intros i j. generalize (minimum_bound (fun j => M i j - g j) j); simpl; lra. Qed.

(** The constraints of the two linear programs. *)
Inductive name := Cell (i : I) (j : J) | Row (i : I) (s : R) | Col (j : J) (s : R) | Scale.

Let cells := flat_map (fun i => map (Cell i) (elements J)) (elements I).

Lemma in_cells i j : In (Cell i j) cells.
Proof. apply in_flat_map; exists i; auto using all_listed, in_map. Qed.

(** Let [v] be the supremum of the dual values. Farkas's lemma gives a plan whose price is at most
    [v], and then potentials that attain [v]. *)
Theorem strong_duality : exists P f g, optimal r c M P f g.
Proof.
  destruct (completeness (fun v => exists f g, feasible M f g /\ v = dual f g)) as [v [Up Least]].
  { eexists; intros v (f & g & F & ->). apply dual_below_price; eauto using independent. }
  { eexists; eexists; exists (fun _ => 0); eauto using transform. }
  assert (exists P, coupling r c P /\ price P M <= v) as (P & C & Pv).
  { pose (comb := fun (x : (I -> R) * (J -> R) * R) u (y : (I -> R) * (J -> R) * R) =>
    (fun i => fst (fst x) i + u * fst (fst y) i, fun j => snd (fst x) j + u * snd (fst y) j,
    snd x + u * snd y)).
    pose (a := fun k (x : (I -> R) * (J -> R) * R) => match k with
      Cell i j => fst (fst x) i + snd (fst x) j - snd x * M i j | _ => - snd x end).
    assert (W : forall g, cone _ _ (Scale :: cells) a g ->
      exists P, coupling (fun i => g (kronecker I i, fun _ => 0, 0)) (fun j =>
      g (fun _ => 0, kronecker J j, 0)) P /\ g (fun _ => 0, fun _ => 0, 1) <= - price P M).
    { induction 1 as [g G|g k u h _ U _ (P & (X & Y & Z) & T) G].
      exists (fun _ _ => 0); repeat split; intros; rewrite ?G, ?sum_const, ?price_0; lra.
      destruct k as [i j| | |]; [exists (fun a b => P a b + u * unit i j a b)|exists P..];
        repeat split; intros; rewrite ?G, ?price_linear, ?price_unit, ?sum_linear, ?column_unit,
        ?row_unit; simpl; auto; rewrite <- ?Z, <- ?Y; try reflexivity; try lra;
        try (change (sum J (P i0)) with (Σ (j : J), P i0 j); lra).
      apply Rplus_le_le_0_compat, Rmult_le_pos, Rmult_le_pos; auto using kronecker_nonneg. }
    destruct (W (fun x => dual (fst (fst x)) (snd (fst x)) - snd x * v)) as (P & (X & Y & Z) & T).
    - apply (farkas _ _ comb). intros [] x u y; simpl; lra.
      intros x u y; simpl; rewrite dual_linear; lra. intros [[f g] t] H; simpl.
      assert (T := H Scale (or_introl eq_refl)).
      assert (F := fun i j => H _ (or_intror (in_cells i j))). simpl in T, F.
      destruct (Req_dec t 0) as [->|N].
      generalize (dual_below_price (fun _ _ => 0) f g _ ltac:(intros i j; specialize (F i j);
        lra) independent).
      unfold price. rewrite (sum_ext I (fun i => sum J _) (fun _ => 0)), sum_const. lra.
      intro; rewrite sum_scale_r; lra.
      assert (Q : 0 < / t) by (apply Rinv_0_lt_compat; lra).
      assert (E : t * / t = 1) by now field.
      assert (D : dual (fun i => 0 + / t * f i) (fun j => 0 + / t * g j) <= v).
      { apply Up; do 2 eexists; split; [|reflexivity]. intros i j; specialize (F i j).
        apply (Rmult_le_reg_l t). lra. replace (t * _) with (f i + g j) by now field. lra. }
      rewrite dual_linear in D. unfold dual at 1 in D. rewrite !sum_0 in D.
      apply (Rmult_le_compat_l t) in D; [|lra].
      replace (t * (_ + _)) with (dual f g) in D by now field. lra.
    - exists P. unfold dual in *; simpl in *. rewrite !sum_0 in T.
      repeat split; auto; intros; rewrite ?Y, ?Z, ?sum_kronecker, ?sum_0; lra. }
    pose (comb := fun (x : (I -> J -> R) * R) u (y : (I -> J -> R) * R) =>
      (fun i j => fst x i j + u * fst y i j, snd x + u * snd y)).
    pose (a := fun k (x : (I -> J -> R) * R) => match k with Cell i j => - fst x i j
      | Row i s => s * (snd x * r i - sum J (fst x i))
      | Col j s => s * (snd x * c j - Σ (i : I), fst x i j) | _ => 0 end).
    pose (l := cells ++ flat_map (fun i => [Row i 1; Row i (-1)]) (elements I) ++ flat_map (fun j =>
      [Col j 1; Col j (-1)]) (elements J)).
    assert (W : forall h, cone _ _ l a h ->
      exists f g, (forall i j, h (unit i j, 0) <= - (f i + g j)) /\ h (fun _ _ => 0, 1) = dual f g).
    { induction 1 as [h G|h k u h' _ U _ (f & g & X & Y) G].
      exists (fun _ => 0), (fun _ => 0); unfold dual; split; intros; rewrite G, ?sum_0; lra.
      destruct k as [i j|i s|j s|]; [exists f, g|exists (fun a => f a + u * s * kronecker I i a),
        (fun b => g b + u * s * 0)|exists (fun a => f a + u * s * 0),
        (fun b => g b + u * s * kronecker J j b)|exists f, g];
        (split; [intros x y; specialize (X x y)|]); rewrite G, ?dual_linear, ?Y; simpl;
        rewrite ?row_unit, ?column_unit; unfold dual; rewrite ?sum_kronecker, ?sum_0, ?sum_const;
        try lra.
      assert (0 <= unit x y i j) by (apply Rmult_le_pos; apply kronecker_nonneg). nra. }
    destruct (W (fun x => snd x * v - price (fst x) M)) as (f & g & X & Y).
  - apply (farkas _ _ comb). intros [] x u y; simpl; rewrite ?sum_linear; lra.
    intros x u y; simpl; rewrite price_linear; lra. intros [Q t] H; simpl.
    assert (D : coupling (fun i => t * r i) (fun j => t * c j) Q).
    { repeat split.
      intros i j; generalize (H _ (in_or_app _ _ _ (or_introl (in_cells i j)))); simpl; lra.
      intro i.
      assert (a (Row i 1) (Q, t) <= 0 /\ a (Row i (-1)) (Q, t) <= 0)
        by (split; apply H; unfold l; rewrite !in_app_iff, !in_flat_map; right; left; exists i;
        simpl; auto using all_listed).
      simpl in *. change (sum J (Q i) = t * r i); lra. intro j.
      assert (a (Col j 1) (Q, t) <= 0 /\ a (Col j (-1)) (Q, t) <= 0)
        by (split; apply H; unfold l; rewrite !in_app_iff, !in_flat_map; right; right; exists j;
        simpl; auto using all_listed).
      simpl in *; lra. }
    assert (T : 0 <= t).
    { replace t with (Σ (i : I), Σ (j : J), Q i j). do 2 (apply sum_nonneg; intro); apply D.
      rewrite (sum_ext _ _ _ (proj1 (proj2 D))), sum_scale_l, (proj2 A); lra. }
    destruct T as [T| <-]; [|generalize (weak_duality_scaled _ _ _ _ _ (transform (fun _ => 0)) D);
      lra].
    assert (E : price Q M = t * (price Q M / t)) by (field; lra).
    assert (v <= price Q M / t); [|nra]. apply Least; intros w (f & g & F & ->).
    generalize (weak_duality_scaled _ _ _ _ _ F D); nra.
  - assert (F : feasible M f g) by (intros i j; specialize (X i j); simpl in X;
    rewrite price_unit in X; lra).
    exists P, f, g. split; [|split]; auto. simpl in Y; rewrite price_0 in Y.
    generalize (dual_below_price _ _ _ _ F C). unfold dual in *; lra.
Qed.

(** Taking c-transforms keeps the potentials optimal. *)
Lemma tight_duality :
  exists P f g, optimal r c M P f g /\ (forall i, f i = Min (j : J), (M i j - g j)) /\
  (forall j, g j = Min (i : I), (M i j - f i)).
Proof.
  destruct strong_duality as (P & f & g & C & F & E).
  pose (f' i := Min (j : J), (M i j - g j)).
  pose (g' j := Min (i : I), (M i j - f' i)).
  assert (X : forall i, f i <= f' i)
    by (intro i; unfold f', minimum; generalize (F i (argmin (fun j => M i j - g j))); lra).
  assert (Y : forall j, g j <= g' j)
    by (intro j; unfold g', minimum at 1;
    generalize (transform g (argmin (fun i => M i j - f' i)) j); unfold f'; lra).
  assert (G : feasible M f' g') by (intros i j;
    generalize (minimum_bound (fun i => M i j - f' i) i); unfold g'; simpl; lra).
  exists P, f', g'. split; [split; [|split]|split]; auto. apply Rle_antisym.
  now apply dual_below_price. rewrite <- E.
  apply Rplus_le_compat; apply sum_le; intro; apply Rmult_le_compat_r; auto. apply A. apply B.
  intro i; apply Rle_antisym.
  unfold minimum; generalize (G i (argmin (fun j => M i j - g' j))); lra. unfold f', minimum at 2.
  set (j := argmin _). generalize (minimum_bound (fun j => M i j - g' j) j) (Y j); simpl; lra.
Qed.

End Problem.
