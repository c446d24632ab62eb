(** The spectral theorem and the singular value decomposition. Eigenvectors are found one at a time,
    each where the quadratic form is largest. That needs no compactness: a semidefinite form with
    no null vector is at least a multiple of the squared norm. *)

From Coq Require Import ClassicalDescription IndefiniteDescription Sorted.
From OTCheck Require Import Matrices.

Section Vectors.
Context {I : Finite}.
Implicit Types (A B Q U V u v : I -> I -> R) (x y z s : I -> R).

(** * Inner products *)

Definition dot x y := Σ (i : I), x i * y i.
Definition act A x i := dot (A i) x.
Definition scaled t x i := t * x i.
Definition along x t y i := x i + t * y i.

Lemma dot_comm x y : dot x y = dot y x.
Proof. apply sum_ext; intro; lra. Qed.

Lemma dot_scaled_l t x z : dot (scaled t x) z = t * dot x z.
Proof. unfold dot, scaled. rewrite <- sum_scale_l. apply sum_ext; intro; lra. Qed.

Lemma dot_scaled_r t x z : dot z (scaled t x) = t * dot z x.
Proof. now rewrite dot_comm, dot_scaled_l, dot_comm. Qed.

Lemma dot_along_l x t y z : dot (along x t y) z = dot x z + t * dot y z.
Proof. unfold dot, along. rewrite <- sum_scale_l, <- sum_add. apply sum_ext; intro; lra. Qed.

Lemma dot_along_r x t y z : dot z (along x t y) = dot z x + t * dot z y.
Proof. now rewrite !(dot_comm z), dot_along_l. Qed.

Lemma dot_0_l x : dot (fun _ => 0) x = 0.
Proof. unfold dot; rewrite sum_scale_l; lra. Qed.

Lemma dot_kronecker a x : dot (kronecker I a) x = x a.
Proof. apply sum_kronecker. Qed.

Lemma dot_sum_l s u x : dot (fun i => Σ (k : I), s k * u k i) x = Σ (k : I), s k * dot (u k) x.
Proof.
  unfold dot. rewrite (sum_ext _ _ (fun i => Σ (k : I), s k * u k i * x i)), sum_swap.
  - apply sum_ext; intro. rewrite <- sum_scale_l. apply sum_ext; intro; lra.
  - intro; now rewrite sum_scale_r.
Qed.

Lemma entry_le_dot x i : x i * x i <= dot x x.
Proof. apply (term_le_sum I (fun i => x i * x i)); intro; apply Rle_0_sqr. Qed.

Lemma dot_nonneg x : 0 <= dot x x.
Proof. apply sum_nonneg; intro; apply Rle_0_sqr. Qed.

Lemma dot_null x : dot x x <= 0 -> x = fun _ => 0.
Proof. intro. apply array_ext; intro i. generalize (entry_le_dot x i); nra. Qed.

Lemma unit_multiple x : 0 < dot x x -> exists t, dot (scaled t x) (scaled t x) = 1.
Proof.
  intro P. exists (/ sqrt (dot x x)). rewrite dot_scaled_l, dot_scaled_r.
  rewrite <- (sqrt_sqrt (dot x x)) at 3 by lra. field. now apply Rgt_not_eq, sqrt_lt_R0.
Qed.

Lemma act_along A x t y : act A (along x t y) = along (act A x) t (act A y).
Proof. apply array_ext; intro; apply dot_along_r. Qed.

Lemma act_scaled A t x : act A (scaled t x) = scaled t (act A x).
Proof. apply array_ext; intro; apply dot_scaled_r. Qed.

Lemma act_matmul A B x : act (matmul A B) x = act A (act B x).
Proof. apply array_ext; intro; apply dot_sum_l. Qed.

Lemma act_adjoint A x y : dot x (act A y) = dot (act (transposed A) x) y.
Proof.
  etransitivity; [symmetry; apply (dot_sum_l x A y)|].
  apply sum_ext; intro; f_equal. apply dot_comm.
Qed.

Lemma act_symmetric A x y : symmetric A -> dot x (act A y) = dot (act A x) y.
Proof. intro H. rewrite act_adjoint. do 2 f_equal. do 2 (apply array_ext; intro). apply H. Qed.

Lemma act_bounded A : exists K, 0 < K /\ forall y, dot (act A y) (act A y) <= K * dot y y.
Proof.
  set (size i := Σ (j : I), (Rabs (A i j) + 1)).
  assert (P : forall i, 0 < size i).
  { intro; apply sum_pos; intro j. generalize (Rabs_pos (A i j)); lra. }
  exists (Σ (i : I), size i * size i). split; [apply sum_pos; auto using Rmult_lt_0_compat|].
  intro y. rewrite <- sum_scale_r. apply sum_le; intro i.
  assert (N := sqrt_sqrt _ (dot_nonneg y)). assert (Z := sqrt_pos (dot y y)).
  set (n := sqrt (dot y y)) in *.
  assert (H : forall e, e = 1 \/ e = -1 -> e * act A y i <= size i * n).
  { intros e E. unfold act, dot, size. rewrite <- sum_scale_l, <- sum_scale_r.
    apply sum_le; intro j. assert (K := entry_le_dot y j).
    assert (- n <= y j <= n) as L by (clear E; split; nra).
    clear - E L. unfold Rabs; destruct (Rcase_abs _), E as [-> | ->]; nra. }
  generalize (H 1 (or_introl eq_refl)) (H (-1) (or_intror eq_refl)). rewrite <- N. clear; nra.
Qed.

Lemma form_bounded A : exists K, 0 < K /\ forall y, dot y (act A y) <= K * dot y y.
Proof.
  destruct (act_bounded A) as (K & P & H). exists ((K + 1) / 2); split; [lra|intro y].
  generalize (H y) (dot_nonneg (along y (-1) (act A y))).
  rewrite dot_along_l, !dot_along_r, (dot_comm (act A y) y). lra.
Qed.

(** * The largest eigenvalue on a subspace *)

Definition perpendicular u x := forall i, dot (u i) x = 0.

Lemma perpendicular_along u x t y :
  perpendicular u x -> perpendicular u y -> perpendicular u (along x t y).
Proof. intros X Y i. rewrite dot_along_r, X, Y; lra. Qed.

Lemma perpendicular_scaled u t x : perpendicular u x -> perpendicular u (scaled t x).
Proof. intros X i. rewrite dot_scaled_r, X; lra. Qed.

(** A linear form that is 0 wherever some rows of [B] are is a combination of its rows. *)
Lemma combination_of_rows u B rows : forall y,
  (forall x, perpendicular u x -> (forall k, In k rows -> dot (B k) x = 0) -> dot y x = 0) ->
  exists c, forall x, perpendicular u x -> dot y x = dot c (act B x).
Proof.
  induction rows as [|a rows IH]; intros y H.
  { exists (fun _ => 0). intros. rewrite dot_0_l. now apply H. }
  destruct (classic (exists z,
    perpendicular u z /\ (forall k, In k rows -> dot (B k) z = 0) /\ dot (B a) z <> 0))
    as [(z & Z & N & P)|N].
  - set (t := dot y z / dot (B a) z). destruct (IH (along y (- t) (B a))) as [c C].
    + intros x X K. rewrite dot_along_l.
      transitivity (dot y (along x (- dot (B a) x / dot (B a) z) z)).
      { rewrite dot_along_r. unfold t; now field. }
      apply H; [now apply perpendicular_along|].
      intros k [<-|M]; rewrite dot_along_r; [now field|rewrite (K k), (N k) by auto; lra].
    + exists (along c t (kronecker I a)). intros x X.
      rewrite dot_along_l, <- C, dot_along_l, dot_kronecker by auto. unfold act; lra.
  - apply IH; intros x X K. apply H; auto. intros k [<-|M]; auto.
    apply NNPP; intro; apply N; eauto.
Qed.

Lemma bounded_below u B :
  (forall x, perpendicular u x -> (forall k, act B x k = 0) -> x = fun _ => 0) ->
  exists K, 0 < K /\ forall x, perpendicular u x -> dot x x <= K * dot (act B x) (act B x).
Proof.
  intro H.
  destruct (functional_choice (fun i c => forall x, perpendicular u x ->
    dot (kronecker I i) x = dot c (act B x))) as [C E].
  { intro i. apply (combination_of_rows u B (elements I)). intros x X K.
    rewrite dot_kronecker, (H x X); auto. intro; apply K, all_listed. }
  destruct (act_bounded C) as (K & P & L). exists K; split; auto. intros x X.
  replace x with (act C (act B x)) at 1 2; auto.
  apply array_ext; intro i. rewrite <- (dot_kronecker i x). symmetry; now apply E.
Qed.

Lemma coercive u B :
  symmetric B -> (forall x, perpendicular u x -> perpendicular u (act B x)) ->
  (forall x, perpendicular u x -> 0 <= dot x (act B x)) ->
  (forall x, perpendicular u x -> (forall k, act B x k = 0) -> x = fun _ => 0) ->
  exists c, 0 < c /\ forall x, perpendicular u x -> c * dot x x <= dot x (act B x).
Proof.
  intros S stays P N.
  destruct (bounded_below u B N) as (K & K0 & below), (form_bounded B) as (L & L0 & above).
  exists (/ (L * K)); split; [now apply Rinv_0_lt_compat, Rmult_lt_0_compat|intros x X].
  assert (H := P _ (perpendicular_scaled u L _ (perpendicular_along u x (- / L) _ X (stays x X)))).
  rewrite act_scaled, dot_scaled_l, dot_scaled_r, act_along, dot_along_l, !dot_along_r in H.
  rewrite (act_symmetric B x (act B x) S) in H.
  specialize (below x X); specialize (above (act B x)). set (y := act B x) in *.
  replace (L * _) with (L * L * dot x y - 2 * L * dot y y + dot y (act B y)) in H by (field; lra).
  assert (dot y y <= L * dot x y) as Y by (apply (Rmult_le_reg_l L); lra).
  apply (Rmult_le_compat_l K) in Y; [|lra].
  apply (Rmult_le_reg_l (L * K)); [now apply Rmult_lt_0_compat|].
  replace (L * K * (/ _ * _)) with (dot x x) by (field; lra). lra.
Qed.

(** The least [m] for which xᵀAx <= m xᵀx on the subspace. *)
Lemma least_bound u A z : perpendicular u z -> 0 < dot z z ->
  let bounds m := forall x, perpendicular u x -> dot x (act A x) <= m * dot x x in
  exists m, bounds m /\ forall n, bounds n -> m <= n.
Proof.
  intros Z P bounds. destruct (form_bounded A) as (K & _ & above).
  set (reached r := exists x, perpendicular u x /\ 0 < dot x x /\ dot x (act A x) = r * dot x x).
  assert (R : forall x, perpendicular u x -> 0 < dot x x -> reached (dot x (act A x) / dot x x)).
  { intros x X Q. exists x; repeat split; auto. field; lra. }
  assert (U : forall n, bounds n -> is_upper_bound reached n).
  { intros n N r (x & X & Q & E). apply (Rmult_le_reg_r _ _ _ Q). rewrite <- E; auto. }
  destruct (completeness reached) as (m & upper & least); eauto.
  { exists K. apply U; intros x _; auto. }
  exists m; split; auto. intros x X. destruct (Rle_lt_dec (dot x x) 0) as [Q|Q].
  - rewrite (dot_null x Q), !dot_0_l; lra.
  - replace (dot x (act A x)) with (dot x (act A x) / dot x x * dot x x) by (field; lra).
    apply Rmult_le_compat_r; [lra|auto].
Qed.

Lemma top_eigenvector u A z :
  symmetric A -> (forall x, perpendicular u x -> perpendicular u (act A x)) ->
  perpendicular u z -> 0 < dot z z ->
  exists m y, perpendicular u y /\ dot y y = 1 /\ act A y = scaled m y /\
  forall x, perpendicular u x -> dot x (act A x) <= m * dot x x.
Proof.
  intros S stays Z P. destruct (least_bound u A z Z P) as (m & M & least). exists m.
  set (B i := along (scaled m (kronecker I i)) (-1) (A i)).
  assert (E : forall x, act B x = along (scaled m x) (-1) (act A x)).
  { intro; apply array_ext; intro. unfold act, B.
    now rewrite dot_along_l, dot_scaled_l, dot_kronecker. }
  apply NNPP; intro none. destruct (coercive u B) as (c & C & H).
  - intros i j. unfold B, along, scaled. now rewrite (S i j), kronecker_sym.
  - intros; rewrite E; auto using perpendicular_along, perpendicular_scaled.
  - intros x X. rewrite E, dot_along_r, dot_scaled_r. generalize (M x X); lra.
  - intros x X N. apply dot_null, Rnot_lt_le; intro Q. destruct (unit_multiple x Q) as [t T].
    apply none; exists (scaled t x); repeat split; auto using perpendicular_scaled.
    rewrite act_scaled. apply array_ext; intro k. specialize (N k). rewrite E in N.
    unfold along, scaled in *. replace (act A x k) with (m * x k); lra.
  - enough (m <= m - c) by lra. apply least; intros x X. generalize (H x X).
    rewrite E, dot_along_r, dot_scaled_r; lra.
Qed.

(** * Frames: orthonormal vectors, of which some are still missing and stand as 0 *)

Definition frame u :=
  (forall i j, i <> j -> dot (u i) (u j) = 0) /\ forall i, dot (u i) (u i) = 1 \/ u i = fun _ => 0.

(** What is left of the unit vector [j] after its projection. *)
Definition residual u j := along (kronecker I j) (-1) (fun i => Σ (k : I), u k j * u k i).

Lemma sum_single (f : I -> R) i : (forall k, k <> i -> f k = 0) -> sum I f = f i.
Proof.
  intro H. rewrite <- (sum_kronecker I i f). apply sum_ext; intro k.
  destruct (kronecker_def I i k) as [[_ ->]|[? ->]]; [|rewrite H by auto]; lra.
Qed.

Lemma residual_perpendicular u j : frame u -> perpendicular u (residual u j).
Proof.
  intros [O N] i. unfold residual. rewrite dot_comm, dot_along_l, dot_kronecker, dot_sum_l.
  rewrite (sum_single _ i) by (intros; rewrite O by auto; lra). destruct (N i) as [-> | ->]; lra.
Qed.

Lemma residual_mass u : frame u ->
  Σ (j : I), dot (residual u j) (residual u j) = Σ (i : I), (1 - dot (u i) (u i)).
Proof.
  intro F. rewrite (sum_ext _ _ (fun j => 1 - Σ (k : I), u k j * u k j)).
  { now rewrite !sum_sub, sum_swap. }
  intro j. unfold residual at 1. rewrite dot_along_l, dot_kronecker, dot_sum_l.
  rewrite (sum_single _ j); intros; rewrite residual_perpendicular by auto; [|lra].
  unfold residual, along. rewrite kronecker_refl; lra.
Qed.

Lemma frame_has_room u a : frame u -> u a = (fun _ => 0) ->
  exists x, perpendicular u x /\ 0 < dot x x.
Proof.
  intros F Z. apply NNPP; intro none.
  assert (H : Σ (j : I), dot (residual u j) (residual u j) <= Σ (j : I), 0).
  { apply sum_le; intro j. apply Rnot_lt_le; intro; eauto using residual_perpendicular. }
  assert (K : 1 - dot (u a) (u a) <= Σ (i : I), (1 - dot (u i) (u i))).
  { apply (term_le_sum I (fun i => 1 - dot (u i) (u i))); intro i.
    destruct (proj2 F i) as [-> | ->]; rewrite ?dot_0_l; lra. }
  rewrite residual_mass, sum_const in H by auto. rewrite Z, dot_0_l in K; lra.
Qed.

Lemma replaced {T} (f : I -> T) a t : exists g, g a = t /\ forall i, i <> a -> g i = f i.
Proof.
  exists (fun i => if excluded_middle_informative (i = a) then t else f i).
  split; intros; now destruct (excluded_middle_informative _).
Qed.

Lemma frame_extended u a x : frame u -> perpendicular u x -> dot x x = 1 ->
  exists v, frame v /\ v a = x /\ forall i, i <> a -> v i = u i.
Proof.
  intros [O N] X U. destruct (replaced u a x) as (v & <- & E). exists v; repeat split; auto.
  - intros i j D. destruct (classic (i = a)) as [->|], (classic (j = a)) as [->|]; try easy.
    + now rewrite dot_comm, (E j).
    + now rewrite (E i).
    + rewrite !E; auto.
  - intro i. destruct (classic (i = a)) as [->|]; [|rewrite E]; auto.
Qed.

Lemma frame_completed u places : frame u -> exists v,
  frame v /\ (forall i, In i places -> dot (v i) (v i) = 1) /\
  forall i, dot (u i) (u i) = 1 -> v i = u i.
Proof.
  intro F. induction places as [|a places (v & V & N & same)]; [now exists u|].
  destruct (proj2 V a) as [U|Z].
  { exists v; split; [|split]; auto. intros i [<-|]; auto. }
  destruct (frame_has_room v a V Z) as (x & X & P), (unit_multiple x P) as [t T].
  destruct (frame_extended v a _ V (perpendicular_scaled v t x X) T) as (w & W & E & others).
  exists w; split; [|split]; auto; intros i H; destruct (classic (i = a)) as [->|D].
  - now rewrite E.
  - rewrite others by auto. destruct H; [congruence|auto].
  - rewrite <- (same a H), Z, dot_0_l in H; lra.
  - rewrite others; auto.
Qed.

Lemma full_frame u : frame u -> (forall i, dot (u i) (u i) = 1) -> orthogonal (transposed u).
Proof.
  intros [O _] N i j. destruct (kronecker_def I i j) as [[-> ->]|[D ->]]; [apply N|apply (O i j D)].
Qed.

(** A square matrix with orthonormal columns has orthonormal rows. *)
Theorem orthogonal_transposed Q : orthogonal Q -> orthogonal (transposed Q).
Proof.
  intros O i j. set (u := transposed Q).
  change (forall i j, dot (u i) (u j) = kronecker I i j) in O.
  assert (F : frame u).
  { split; [intros a b D|intro; left]; rewrite O; [|apply kronecker_refl].
    now destruct (kronecker_def I a b) as [[]|[]]. }
  assert (Z : residual u i = fun _ => 0).
  { apply dot_null. eapply Rle_trans.
    - apply (term_le_sum I (fun j => dot (residual u j) (residual u j))); auto using dot_nonneg.
    - rewrite residual_mass, (sum_single _ i); auto; intros; rewrite O, kronecker_refl; lra. }
  apply (f_equal (fun x => x j)) in Z. unfold residual, along in Z.
  change (Σ (k : I), u k i * u k j = kronecker I i j). lra.
Qed.

(** * The two decompositions *)

Lemma sorted_weaken (P Q : I -> I -> Prop) places :
  StronglySorted P places -> (forall i j, In i places -> In j places -> P i j -> Q i j) ->
  StronglySorted Q places.
Proof.
  induction 1 as [|a places _ IH F]; intro H; constructor; simpl in H; auto.
  rewrite Forall_forall in *; auto.
Qed.

Lemma eigenframe A places : symmetric A -> NoDup places -> exists u s,
  frame u /\ (forall i, act A (u i) = scaled (s i) (u i)) /\
  (forall i, ~ In i places -> u i = fun _ => 0) /\
  StronglySorted (fun i j => s i <= s j) places /\
  forall i, In i places ->
    dot (u i) (u i) = 1 /\ forall x, perpendicular u x -> dot x (act A x) <= s i * dot x x.
Proof.
  intro S. induction 1 as [|a places new _ (u & s & F & E & Z & sorted & found)].
  { exists (fun _ _ => 0), (fun _ => 0). repeat split; auto using dot_0_l, SSorted_nil; try easy.
    intro; apply array_ext; intro. unfold act, scaled. rewrite dot_comm, dot_0_l; lra. }
  destruct (frame_has_room u a F (Z a new)) as (z & X & P).
  destruct (top_eigenvector u A z) as (m & y & Y & N & eigen & top); auto.
  { intros x H i. rewrite act_symmetric, E, dot_scaled_l, H by auto; lra. }
  destruct (frame_extended u a y F Y N) as (v & V & <- & others).
  destruct (replaced s a m) as (r & <- & rest).
  assert (old : forall i, In i places -> i <> a) by congruence.
  assert (smaller : forall x, perpendicular v x -> perpendicular u x).
  { intros x H i. destruct (classic (i = a)) as [->|]; [rewrite Z|rewrite <- others];
      auto using dot_0_l. }
  exists v, r. split; [|split; [|split; [|split]]]; auto.
  - intro i. destruct (classic (i = a)) as [->|]; [|rewrite others, rest]; auto.
  - simpl; intros i H. rewrite others; auto.
  - constructor.
    + apply (sorted_weaken _ _ _ sorted). intros; rewrite !rest; auto.
    + apply Forall_forall; intros i H. generalize (proj2 (found i H) _ Y).
      rewrite eigen, dot_scaled_r, N, (rest i) by auto; lra.
  - intros i [<-|H]; auto. rewrite others, rest by auto. destruct (found i H); auto.
Qed.

Lemma eigenbasis A : symmetric A -> exists u s,
  orthogonal (transposed u) /\ ascending s /\ forall i, act A (u i) = scaled (s i) (u i).
Proof.
  intro S. destruct (eigenframe A _ S (listed_once I)) as (u & s & F & E & _ & sorted & found).
  exists u, s; repeat split; auto. apply full_frame; auto. intro; apply found, all_listed.
Qed.

Lemma composed_by_images A u s v :
  orthogonal (transposed v) -> (forall k, act A (v k) = scaled (s k) (u k)) ->
  forall i j, A i j = composed (transposed u) s (transposed v) i j.
Proof.
  intros O E i j. rewrite <- (dot_kronecker j (A i)).
  rewrite <- (array_ext (orthogonal_transposed _ O j)).
  etransitivity; [apply (dot_sum_l (fun k => v k j) v)|]. apply sum_ext; intro k.
  rewrite dot_comm. fold (act A (v k) i). rewrite E. unfold scaled, transposed; lra.
Qed.

Theorem spectral_theorem A : exists l Q, diagonalises A Q l.
Proof.
  destruct (classic (symmetric A)) as [S|N].
  - destruct (eigenbasis A S) as (u & s & O & sorted & E).
    exists s, (transposed u); repeat split; auto using composed_by_images.
  - destruct (eigenbasis (fun _ _ => 0)) as (u & s & O & sorted & _); [easy|].
    now exists s, (transposed u).
Qed.

Lemma gram_symmetric {J : Finite} (A : J -> I -> R) : symmetric (gram A).
Proof. intros i j. apply sum_ext; intro; apply Rmult_comm. Qed.

(** Orthogonal vectors are multiples of orthonormal ones. *)
Lemma normalised (w : I -> I -> R) : (forall i j, i <> j -> dot (w i) (w j) = 0) ->
  exists u, orthogonal (transposed u) /\ forall k, w k = scaled (sqrt (dot (w k) (w k))) (u k).
Proof.
  intro O. set (s k := sqrt (dot (w k) (w k))). set (v k := scaled (/ s k) (w k)).
  assert (S : forall k, dot (w k) (w k) = s k * s k).
  { intro; symmetry; apply sqrt_sqrt, dot_nonneg. }
  assert (N : forall k, s k <> 0 -> dot (v k) (v k) = 1).
  { intros; unfold v. rewrite dot_scaled_l, dot_scaled_r, S. now field. }
  destruct (frame_completed v (elements I)) as (u & F & U & same).
  { split; [intros i j D|intro k; destruct (Req_dec (s k) 0) as [Z|]; auto; right]; unfold v.
    - rewrite dot_scaled_l, dot_scaled_r, O by auto; lra.
    - apply array_ext; intro. unfold scaled. rewrite Z, Rinv_0; lra. }
  exists u; split; [apply full_frame; auto using all_listed|intro k]. fold (s k).
  apply array_ext; intro i. destruct (Req_dec (s k) 0) as [Z|Z].
  - rewrite (dot_null (w k)); [unfold scaled|rewrite S]; rewrite Z; lra.
  - rewrite same by auto. unfold v, scaled. now field.
Qed.

Theorem singular_value_decomposition A : exists s U V, decomposes A U s V.
Proof.
  destruct (eigenbasis (fun i => scaled (-1) (gram A i))) as (v & l & O & sorted & E).
  { intros i j. unfold scaled. now rewrite gram_symmetric. }
  set (w k := act A (v k)).
  assert (W : forall i j, dot (w i) (w j) = - l i * kronecker I i j).
  { intros i j. unfold w. rewrite act_adjoint, <- act_matmul, <- (O i j).
    replace (act _ (v i)) with (scaled (- l i) (v i)); [apply dot_scaled_l|].
    apply array_ext; intro k. generalize (f_equal (fun x => x k) (E i)). unfold act.
    rewrite dot_scaled_l. unfold scaled, gram; lra. }
  destruct (normalised w) as (u & U & images).
  { intros i j D. rewrite W. destruct (kronecker_def I i j) as [[]|[_ ->]]; [easy|lra]. }
  exists (fun k => sqrt (dot (w k) (w k))), (transposed u), (transposed v).
  repeat split; auto using sqrt_pos, composed_by_images.
  apply (sorted_weaken _ _ _ sorted). intros i j _ _ H. apply Ropp_le_contravar, sqrt_le_1_alt.
  rewrite !W, !kronecker_refl; lra.
Qed.

(** * So the choices of Matrices.v are what their names say *)

Lemma eigen_spec A : diagonalises A (eigenvectors A) (eigenvalues A).
Proof.
  apply (some_such_spec _ (fun Q => diagonalises A Q (eigenvalues A))).
  apply (some_such_spec _ (fun l => exists Q, diagonalises A Q l)), spectral_theorem.
Qed.

Lemma svd_spec A : decomposes A (left_vectors A) (singular_values A) (right_vectors A).
Proof.
  apply (some_such_spec _ (decomposes A (left_vectors A) (singular_values A))).
  apply (some_such_spec _ (fun U => exists V, decomposes A U (singular_values A) V)).
  apply (some_such_spec _ (fun s => exists U V, decomposes A U s V)).
  apply singular_value_decomposition.
Qed.

End Vectors.
