(** Derivatives and gradients, and the rules that compute them. *)

From OTCheck Require Export Suprema Exponentials.

(** * Definitions *)

(** The derivative, where there is one: no other number is then in this set. *)
Definition derivative (f : R -> R) (x : R) : R := finite_part (supremum (derivable_pt_lim f x)).

Definition gradient {I : Finite} (f : (I -> R) -> R) (x : I -> R) (i : I) : R :=
  derivative (fun t => f (fun j => x j + t * kronecker I j i)) 0.

(** * Rules *)

(** The value and the slope of a function at 0. *)
Definition has_jet (f : R -> R) (v d : R) : Prop := f 0 = v /\ derivable_pt_lim f 0 d.

Lemma derivative_is f x d : derivable_pt_lim f x d -> derivative f x = d.
Proof.
  intro H. assert (B : forall e, derivable_pt_lim f x e -> e <= d)
    by (intros e E; right; now apply (uniqueness_limite f x)).
  apply supremum_spec in H. unfold derivative.
  destruct (supremum _); [easy| |now destruct (H _ B)].
  destruct H as [L U]. specialize (U _ B). simpl; lra.
Qed.

Lemma derivative_by_jet f x {v d} : has_jet (fun t => f (x + t * 1)) v d -> derivative f x = d.
Proof.
  intros [_ H]; apply derivative_is. intros e E. destruct (H e E) as [r K]. exists r; intros h N B.
  specialize (K h N B). now rewrite Rmult_0_l, Rplus_0_l, Rplus_0_r, Rmult_1_r in K.
Qed.

Lemma gradient_by_jet {I : Finite} f x (i : I) {v d} :
  has_jet (fun t => f (fun j => x j + t * kronecker I j i)) v d -> gradient f x i = d.
Proof. intros [_ H]; now apply derivative_is. Qed.

Lemma jet_along {f v d} g w e :
  has_jet f v d -> (forall t, f t = g t) -> v = w -> d = e -> has_jet g w e.
Proof. now intros H <-%array_ext <- <-. Qed.

Lemma jet_constant c : has_jet (fun _ => c) c 0.
Proof. split; auto. apply derivable_pt_lim_const. Qed.

Section Operations.
Context {f g : R -> R} {v d w e : R} (F : has_jet f v d) (G : has_jet g w e).

Lemma jet_add : has_jet (fun t => f t + g t) (v + w) (d + e).
Proof. destruct F, G; split. congruence. now apply (derivable_pt_lim_plus f g). Qed.

Lemma jet_sub : has_jet (fun t => f t - g t) (v - w) (d - e).
Proof. destruct F, G; split. congruence. now apply (derivable_pt_lim_minus f g). Qed.

Lemma jet_mul : has_jet (fun t => f t * g t) (v * w) (d * w + v * e).
Proof. destruct F as [<- ?], G as [<- ?]; split; auto. now apply (derivable_pt_lim_mult f g). Qed.

Lemma jet_opp : has_jet (fun t => - f t) (- v) (- d).
Proof. destruct F; split. congruence. now apply (derivable_pt_lim_opp f). Qed.

Lemma jet_chain {h s} : derivable_pt_lim h v s -> has_jet (fun t => h (f t)) (h v) (s * d).
Proof. destruct F as [<- ?]; split; auto. now apply (derivable_pt_lim_comp f h). Qed.

End Operations.

Lemma jet_line x d : has_jet (fun t => x + t * d) x d.
Proof.
  assert (T : has_jet (fun t => t) 0 1) by (split; auto; apply derivable_pt_lim_id).
  apply (jet_along _ _ _ (jet_add (jet_constant x) (jet_mul T (jet_constant d)))); intros; lra.
Qed.

Lemma jet_sum (I : Finite) {f : I -> R -> R} {v d : I -> R} :
  (forall i, has_jet (f i) (v i) (d i)) -> has_jet (fun t => Σ (i : I), f i t) (sum I v) (sum I d).
Proof.
  intro H.
  enough (K : forall l,
    has_jet (fun t => sum_list l (fun i => f i t)) (sum_list l v) (sum_list l d))
    by (apply (jet_along _ _ _ (K (elements I))); intros; now rewrite sum_def).
  induction l; simpl. apply jet_constant. now apply jet_add.
Qed.

Lemma jet_logsumexp (I : Finite) {f : I -> R -> R} {v d : I -> R} :
  (forall i, has_jet (f i) (v i) (d i)) ->
  has_jet (fun t => ln (Σ (i : I), exp (f i t))) (ln (Σ (i : I), exp (v i)))
    (Σ (i : I), softmax v i * d i).
Proof.
  intro H. assert (P : 0 < Σ (i : I), exp (v i)) by (apply sum_pos; intro; apply exp_pos).
  assert (S := jet_sum I (fun i => jet_chain (H i) (derivable_pt_lim_exp _))).
  apply (jet_along _ _ _ (jet_chain S (derivable_pt_lim_ln _ P))); auto.
  rewrite <- sum_scale_l. apply sum_ext; intro; unfold softmax; field; lra.
Qed.

Lemma jet_branch P {f g v d w e} :
  has_jet f v d -> has_jet g w e ->
  has_jet (fun t => If P then f t else g t) (If P then v else w) (If P then d else e).
Proof. unfold branch; now destruct (ClassicalDescription.excluded_middle_informative P). Qed.

(** A gradient within a function is its slope, wherever that function is evaluated. *)
Lemma jet_of_same {f g v d} : has_jet f v d -> (forall t, g t = f t) -> has_jet g v d.
Proof. now intros H ->%array_ext. Qed.

Ltac by_positivity :=
  lazymatch goal with
  | |- _ <> 0 => apply Rgt_not_eq; unfold Rgt; by_positivity
  | |- 0 < exp _ => apply exp_pos
  | |- 0 < _ + _ => apply Rplus_lt_0_compat; by_positivity
  | |- 0 < _ * _ => apply Rmult_lt_0_compat; by_positivity
  | |- 0 < _ / _ => apply Rdiv_lt_0_compat; by_positivity
  | |- 0 < sum _ _ => apply sum_pos; intro; by_positivity
  | |- _ => lra
  end.

(** * The slopes of the functions of one number *)

Lemma slope_along {f g x d} (r : R) e :
  derivable_pt_lim f x d -> 0 < r -> (forall y, x - r < y < x + r -> f y = g y) -> d = e ->
  derivable_pt_lim g x e.
Proof. intros H P E <-. apply (derivable_pt_lim_locally_ext f g x (x - r) (x + r)); auto; lra. Qed.

Lemma slope_pow n x : derivable_pt_lim (fun y => y ^ S n) x (IZR (Z.of_nat (S n)) * x ^ n).
Proof. rewrite <- INR_IZR_INZ. apply (derivable_pt_lim_pow x (S n)). Qed.

Lemma slope_Rinv x : x <> 0 -> derivable_pt_lim Rinv x (- (/ x * / x)).
Proof.
  intro N. apply (slope_along 1 _ (derivable_pt_lim_div _ _ x _ _ (derivable_pt_lim_const 1 x)
    (derivable_pt_lim_id x) N)); unfold div_fct, fct_cte, id, Rsqr; intros; try lra. now field.
Qed.

Lemma slope_sqrt x : 0 < x -> derivable_pt_lim sqrt x (/ sqrt x / 2).
Proof.
  intro P. apply (slope_along 1 _ (derivable_pt_lim_sqrt x P)); auto; try lra.
  generalize (sqrt_lt_R0 x P); intro; field; lra.
Qed.

Lemma slope_real_power p x :
  0 < x -> derivable_pt_lim (fun y => real_power y p) x (real_power x p * p * / x).
Proof.
  intro P. assert (E : forall y, 0 < y -> Rpower y p = real_power y p)
    by (unfold real_power, Rpower; by_truth).
  apply (slope_along x _ (derivable_pt_lim_power x p P)); auto. intros; apply E; lra.
  unfold Rminus. rewrite Rpower_plus, Rpower_Ropp, Rpower_1, E; auto; ring.
Qed.

Lemma slope_root n x :
  0 < x -> derivable_pt_lim (root (S n)) x ((/ root (S n) x) ^ n / IZR (Z.of_nat (S n))).
Proof.
  intro P. rewrite <- INR_IZR_INZ. assert (N : 0 < INR (S n)) by apply lt_0_INR, Nat.lt_0_succ.
  assert (E : forall y, 0 < y -> Rpower y (/ INR (S n)) = root (S n) y).
  { intros y Y; unfold root, Rpower. destruct (Rlt_dec 0 y); [f_equal|]; lra. }
  apply (slope_along x _ (derivable_pt_lim_power x (/ INR (S n)) P)); auto. intros; apply E; lra.
  rewrite <- E, <- Rpower_Ropp, <- Rpower_pow, Rpower_mult by (auto; apply exp_pos).
  replace (- / INR (S n) * INR n) with (/ INR (S n) - 1); [lra|]. rewrite S_INR in *; field; lra.
Qed.

Lemma slope_positive_part x : x <> 0 -> derivable_pt_lim positive_part x (step x).
Proof.
  intro N. destruct (Rlt_dec 0 x).
  - apply (slope_along x _ (derivable_pt_lim_id x)); unfold id; piecewise.
  - apply (slope_along (- x) _ (derivable_pt_lim_const 0 x)); unfold fct_cte; piecewise.
Qed.

Lemma slope_Rabs x : x <> 0 -> derivable_pt_lim Rabs x (step x - step (- x)).
Proof.
  intro N. destruct (Rlt_dec 0 x).
  - apply (slope_along 1 _ (Rabs_derive_1 x r)); piecewise.
  - apply (slope_along 1 _ (Rabs_derive_2 x ltac:(lra))); piecewise.
Qed.

Lemma jet_softmax (I : Finite) {f : I -> R -> R} {v d : I -> R} :
  (forall j, has_jet (f j) (v j) (d j)) -> forall i,
  has_jet (fun t => softmax (fun j => f j t) i) (softmax v i)
    (softmax v i * (d i - Σ (j : I), softmax v j * d j)).
Proof.
  intros H i. assert (J := jet_chain (jet_sub (H i) (jet_logsumexp I H)) (derivable_pt_lim_exp _)).
  assert (E : forall x : I -> R, exp (x i - ln (Σ (j : I), exp (x j))) = softmax x i).
  { intro x; unfold Rminus. rewrite exp_plus, exp_Ropp, exp_ln; auto. by_positivity. }
  apply (jet_along _ _ _ J); [intro t; apply (E (fun j => f j t))|apply E|now rewrite E].
Qed.

Section Ties.
Context {f g : R -> R} {v d w e : R} (F : has_jet f v d) (G : has_jet g w e) (N : v - w <> 0).
Let part := jet_chain (jet_sub F G) (slope_positive_part _ N).

Lemma jet_Rmax : has_jet (fun t => Rmax (f t) (g t)) (Rmax v w) (e + step (v - w) * (d - e)).
Proof. apply (jet_along _ _ _ (jet_add G part)); intros; now rewrite ?max_by_part. Qed.

Lemma jet_Rmin : has_jet (fun t => Rmin (f t) (g t)) (Rmin v w) (d - step (v - w) * (d - e)).
Proof. apply (jet_along _ _ _ (jet_sub F part)); intros; now rewrite ?min_by_part. Qed.

End Ties.
