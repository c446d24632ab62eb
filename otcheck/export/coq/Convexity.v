(** Convex and monotone functions on the line, and convex functions and sets in a space. *)

From OTCheck Require Export Suprema.

(** * Definitions on the line *)

Definition is_convex (h : R -> R) : Prop :=
  forall x y t, 0 < t < 1 -> h (t * x + (1 - t) * y) <= t * h x + (1 - t) * h y.

Definition is_strictly_convex (h : R -> R) : Prop :=
  forall x y t, 0 < t < 1 -> x <> y -> h (t * x + (1 - t) * y) < t * h x + (1 - t) * h y.

Definition is_monotone (h : R -> R) : Prop := forall x y, x <= y -> h x <= h y.

Definition is_strictly_monotone (h : R -> R) : Prop := forall x y, x < y -> h x < h y.

Definition chord (h : R -> R) (x y : R) : R := (h y - h x) / (y - x).

(** The derivative from the right of a convex function: the infimum of its chords' slopes. *)
Definition right_derivative (h : R -> R) (x : R) : R :=
  - finite_part (supremum (fun s => exists y, x < y /\ s = - chord h x y)).

(** * Facts on the line *)

Lemma chords_rise h a b c : is_convex h -> a < b < c -> chord h a b <= chord h b c.
Proof.
  intros C H. set (t := (c - b) / (c - a)).
  assert (T : t * (c - a) = c - b) by (unfold t; field; lra).
  assert (K : 0 < t < 1) by nra. apply (C a c) in K as L.
  replace (t * a + (1 - t) * c) with b in L by lra.
  assert (E : t * h a + (1 - t) * h c - h b = (chord h b c - chord h a b) * (t * (b - a)))
    by (unfold t, chord; field; lra).
  assert (0 < t * (b - a)) by nra. nra.
Qed.

Lemma derivative_between h x :
  is_convex h ->
  (forall y, x < y -> right_derivative h x <= chord h x y) /\
  (forall w, w < x -> chord h w x <= right_derivative h x).
Proof.
  intro C; unfold right_derivative. set (S := fun s => exists y, _).
  assert (B : forall w, w < x -> forall s, S s -> s <= - chord h w x).
  { intros w W s (y & Y & ->). generalize (chords_rise h w x y C); lra. }
  assert (A : forall y, x < y -> S (- chord h x y)) by (intro y; now exists y).
  generalize (fun y Y => supremum_spec S _ (A y Y)). destruct (supremum S); simpl; intro K.
  - destruct (K (x + 1)); lra.
  - split; intros y Y. destruct (K y Y); lra.
    destruct (K (x + 1)) as [_ L]. lra. specialize (L _ (B y Y)); lra.
  - exfalso. apply (K (x + 1) ltac:(lra) _ (B (x - 1) ltac:(lra))).
Qed.

Lemma convex_tangent h x y :
  is_convex h -> has_sign NonNegative (h y - h x - right_derivative h x * (y - x)).
Proof.
  intro C; destruct (derivative_between h x C) as [A B]; simpl.
  destruct (Rtotal_order x y) as [H|[->|H]]; [|lra|].
  - specialize (A y H). replace (h y - h x) with (chord h x y * (y - x)). nra.
    unfold chord; field; lra.
  - specialize (B y H). replace (h y - h x) with (chord h y x * (y - x)). nra.
    unfold chord; field; lra.
Qed.

Lemma convex_strict_tangent h x y :
  is_convex h -> is_strictly_convex h -> has_sign NonZero (y - x) ->
  has_sign Positive (h y - h x - right_derivative h x * (y - x)).
Proof.
  simpl; intros C S N. generalize (S x y (/ 2) ltac:(lra) ltac:(lra)).
  generalize (convex_tangent h x (/ 2 * x + (1 - / 2) * y) C); simpl; lra.
Qed.

Lemma convex_increasing h x :
  is_convex h -> is_monotone h -> has_sign NonNegative (right_derivative h x).
Proof.
  intros C M. generalize (convex_tangent h x (x - 1) C) (M (x - 1) x); simpl; lra.
Qed.

Lemma monotone_order h x y :
  is_monotone h -> has_sign NonNegative (y - x) -> has_sign NonNegative (h y - h x).
Proof. intro M; generalize (M x y); simpl; lra. Qed.

Lemma monotone_strict_order h x y :
  is_strictly_monotone h -> has_sign Positive (y - x) -> has_sign Positive (h y - h x).
Proof. intro M; generalize (M x y); simpl; lra. Qed.

(** * Definitions in a space *)

Definition squared_distance {I : Finite} (x y : I -> R) : R := Σ (i : I), (x i - y i) ^ 2.

Definition between {I : Finite} (x y : I -> R) (t : R) : I -> R := fun i => x i + t * (y i - x i).

(** A function, with a choice of a vector at each point. *)
Record FirstOrder (I : Finite) := {
  value_at :> (I -> R) -> R;
  subgradient : (I -> R) -> I -> R;
}.
Arguments value_at {I}.
Arguments subgradient {I}.

(** A convex set that has a nearest point to each point: one that is closed, and not empty. *)
Record ConvexSet (I : Finite) := {
  contains : (I -> R) -> Prop;
  project : (I -> R) -> I -> R;
  contains_between :
    forall x y t, contains x -> contains y -> 0 < t < 1 -> contains (between x y t);
  contains_projection : forall x, contains (project x);
  nearest : forall x y, contains y -> squared_distance x (project x) <= squared_distance x y;
}.
Arguments contains {I}.
Arguments project {I}.

Section Space.
Context {I : Finite}.
Implicit Types (f : FirstOrder I) (C : ConvexSet I) (x y u : I -> R).

Definition above_tangent f x y : R := f y - f x - Σ (i : I), subgradient f x i * (y i - x i).

(** The function is convex, and its vectors are subgradients. *)
Definition has_subgradients f : Prop := forall x y, 0 <= above_tangent f x y.

Definition is_strongly_convex f (mu : R) : Prop :=
  forall x y, mu * squared_distance x y / 2 <= above_tangent f x y.

Definition is_smooth f (L : R) : Prop :=
  forall x y, above_tangent f x y <= L * squared_distance x y / 2.

Definition is_lipschitz f (G : R) : Prop := forall x, Σ (i : I), subgradient f x i ^ 2 <= G ^ 2.

Definition is_least_at f u : Prop := forall x, f u <= f x.

Definition has_diameter_at_most C (D : R) : Prop :=
  forall x y, contains C x -> contains C y -> squared_distance x y <= D ^ 2.

(** * Facts in a space *)

Lemma strongly_convex_0 {f} : has_subgradients f -> is_strongly_convex f 0.
Proof. intros H x y; specialize (H x y); lra. Qed.

Lemma function_tangent f mu x y :
  is_strongly_convex f mu ->
  has_sign NonNegative (above_tangent f x y - mu * squared_distance x y * (1 / 2)).
Proof. intro H; specialize (H x y); simpl; lra. Qed.

Lemma function_smooth f L x y :
  is_smooth f L -> has_sign NonNegative (L * squared_distance x y * (1 / 2) - above_tangent f x y).
Proof. intro H; specialize (H x y); simpl; lra. Qed.

Lemma function_lipschitz f G x :
  is_lipschitz f G -> has_sign NonNegative (G ^ 2 - Σ (i : I), subgradient f x i ^ 2).
Proof. intro H; specialize (H x); unfold has_sign; lra. Qed.

Lemma in_the_limit a b : (forall t, 0 < t < 1 -> 0 <= t * (a + t * b)) -> 0 <= a.
Proof.
  intro H. destruct (Rle_lt_dec 0 a); auto. generalize (Rle_abs b) (Rabs_pos b); intros.
  set (t := - a / (Rabs b - 2 * a)).
  assert (t * (Rabs b - 2 * a) = - a) by (unfold t; field; lra).
  assert (T : 0 < t < 1) by (split; nra). specialize (H t T). assert (a + t * b < 0); nra.
Qed.

Lemma sum_scaled (c : R) x y : (forall i, x i = c * y i) -> sum I x = c * sum I y.
Proof. intro H; rewrite <- sum_scale_l; now apply sum_ext. Qed.

Lemma only_zero x : Σ (i : I), x i ^ 2 <= 0 -> forall i, x i = 0.
Proof. intros H i. generalize (term_le_sum I (fun i => x i ^ 2) i (fun j => pow2_ge_0 _)); nra. Qed.

Lemma function_least f mu x u :
  is_strongly_convex f mu -> is_least_at f u ->
  has_sign NonNegative (f x - f u - mu * squared_distance x u * (1 / 2)).
Proof.
  intros S M. set (d := squared_distance x u). apply (in_the_limit _ (mu * d / 2)); intros t T.
  set (z := between u x t). set (s := Σ (i : I), subgradient f z i * (x i - u i)).
  generalize (S z x) (S z u) (M z). unfold above_tangent.
  replace (squared_distance z x) with ((1 - t) ^ 2 * d).
  replace (squared_distance z u) with (t ^ 2 * d).
  replace (Σ (i : I), subgradient f z i * (x i - z i)) with ((1 - t) * s).
  replace (Σ (i : I), subgradient f z i * (u i - z i)) with (- t * s).
  2-5: symmetry; apply sum_scaled; intro; unfold z, between; ring.
  intros A B K. apply (Rmult_le_compat_l t) in A; apply (Rmult_le_compat_l (1 - t)) in B; lra.
Qed.

Lemma function_stationary f L u i :
  is_smooth f L -> is_least_at f u -> has_sign Zero (subgradient f u i).
Proof.
  intros S M. apply only_zero. set (s := Σ (i : I), _ ^ 2).
  enough (0 <= - s) by lra. apply (in_the_limit _ (L * s / 2)); intros t _.
  set (z := fun i => u i - t * subgradient f u i). generalize (S u z) (M z). unfold above_tangent.
  replace (squared_distance u z) with (t ^ 2 * s).
  replace (Σ (i : I), subgradient f u i * (z i - u i)) with (- t * s). lra.
  all: symmetry; apply sum_scaled; intro; unfold z; ring.
Qed.

Lemma projection_obtuse C x y :
  has_sign NonNegative (Σ (i : I), (x i - project C x i) * (project C x i - project C y i)).
Proof.
  set (p := project C x); set (q := project C y).
  apply (in_the_limit _ (squared_distance p q / 2)); intros t T.
  assert (H : contains C (between p q t))
    by (apply contains_between; auto; apply contains_projection).
  apply (nearest _ _ x) in H. fold p in H. unfold squared_distance in *.
  rewrite (sum_ext I (fun i => (x i - between p q t i) ^ 2) (fun i =>
    (x i - p i) ^ 2 + 2 * t * ((x i - p i) * (p i - q i)) + t * t * (p i - q i) ^ 2)),
    !sum_add, !sum_scale_l in H by (intro; unfold between; ring).
  lra.
Qed.

Lemma projection_diameter C D x y :
  has_diameter_at_most C D ->
  has_sign NonNegative (D ^ 2 - squared_distance (project C x) (project C y)).
Proof.
  intro H; generalize (H _ _ (contains_projection _ C x) (contains_projection _ C y)).
  unfold has_sign; lra.
Qed.

Lemma projection_contained C x i : contains C x -> has_sign Zero (project C x i - x i).
Proof.
  intro H; apply (nearest _ _ x) in H. unfold squared_distance in H.
  rewrite (sum_ext I (fun i => (x i - x i) ^ 2) (fun _ => 0)), sum_const, Rmult_0_r in H
    by (intro; ring).
  generalize (only_zero _ H i); simpl; lra.
Qed.

End Space.
