(** The largest and the least entry of an array. *)

From OTCheck Require Export Parts.

(** * Definitions *)

Lemma argmax_exists {I : Finite} (f : I -> R) : {a | forall i, f i <= f a}.
Proof.
  assert {a | forall i, In i (elements I) -> f i <= f a} as [a H];
    [|exists a; auto using all_listed].
  induction (elements I) as [|x l [a H]]. now exists (any I).
  destruct (Rle_dec (f x) (f a)); [exists a|exists x]; intros i [<-|K]; try apply H in K; lra.
Qed.

Definition argmax {I : Finite} (f : I -> R) : I := proj1_sig (argmax_exists f).

Definition argmin {I : Finite} (f : I -> R) : I := argmax (fun i => - f i).

Definition maximum {I : Finite} (f : I -> R) : R := f (argmax f).

Definition minimum {I : Finite} (f : I -> R) : R := f (argmin f).
Notation "'Max' ( i : I ) , e" := (@maximum I (fun i => e)) (at level 45, i name, e at level 45).
Notation "'Min' ( i : I ) , e" := (@minimum I (fun i => e)) (at level 45, i name, e at level 45).
Notation "'Max' ( i : I ) ( j : J ) , e" :=
  (@maximum (times I J) (fun p => let i := left_of p in let j := right_of p in e)) (at level 45,
  i name, j name, e at level 45, only parsing).
Notation "'Min' ( i : I ) ( j : J ) , e" :=
  (@minimum (times I J) (fun p => let i := left_of p in let j := right_of p in e)) (at level 45,
  i name, j name, e at level 45, only parsing).

(** * Facts *)

(** Weights that are 1 at one entry that attains the extreme, and 0 at the others. *)
Definition maximum_weight {I : Finite} (f : I -> R) := kronecker I (argmax f).

Definition minimum_weight {I : Finite} (f : I -> R) := kronecker I (argmin f).

Section Facts.
Context {I : Finite} (f : I -> R).

Lemma maximum_bound i : has_sign NonNegative (maximum f - f i).
Proof. generalize (proj2_sig (argmax_exists f) i); unfold maximum, argmax; simpl; lra. Qed.

Lemma minimum_bound i : has_sign NonNegative (f i - minimum f).
Proof.
  generalize (proj2_sig (argmax_exists (fun i => - f i)) i); unfold minimum, argmin, argmax; simpl;
    lra.
Qed.

Lemma maximum_weight_sign i : has_sign NonNegative (maximum_weight f i).
Proof. apply kronecker_nonneg. Qed.

Lemma minimum_weight_sign i : has_sign NonNegative (minimum_weight f i).
Proof. apply kronecker_nonneg. Qed.

(** The others hold of any entry [f a], and so of an extreme. *)
Variable a : I.

Lemma extreme_sign k : (forall i, has_sign k (f i)) -> has_sign k (f a).
Proof. auto. Qed.

Lemma extreme_negative : (forall i, has_sign Positive (- f i)) -> has_sign Positive (- f a).
Proof. auto. Qed.

Lemma extreme_constant c : (forall i, f i = c) -> f a = c.
Proof. auto. Qed.

Lemma extreme_support i : has_sign Zero (kronecker I a i * (f a - f i)).
Proof. simpl; destruct (kronecker_def I a i) as [[-> _]|[_ ->]]; lra. Qed.

Lemma extreme_attained : has_sign Zero ((Σ (i : I), kronecker I a i * f i) - f a).
Proof. simpl; rewrite sum_kronecker; lra. Qed.

Lemma extreme_reached side :
  has_sign NonNegative (card I - (Σ (i : I), step ((f a - f i) * side)) - 1).
Proof.
  simpl. generalize (term_le_sum I (fun i => 1 - step ((f a - f i) * side)) a ltac:(piecewise)).
  rewrite sum_sub, sum_const, step_0; simpl; lra.
Qed.

End Facts.

Lemma extreme_weights {I : Finite} (a : I) : has_sign Zero (sum I (kronecker I a) - 1).
Proof. simpl; rewrite kronecker_mass; lra. Qed.

(** * Extremes that are written out *)

Lemma fold_attains {A} (better : R -> R -> R) (order : R -> R -> Prop) (f : A -> R) :
  (forall x y, (better x y = x \/ better x y = y) /\ order x (better x y) /\
  order y (better x y)) -> (forall x y z, order x y -> order y z -> order x z) ->
  forall l a, exists b, fold_left better (map f l) (f a) = f b /\ forall i, In i (a :: l) ->
  order (f i) (f b).
Proof.
  intros B T. induction l as [|c l IH]; intro a; simpl. exists a; split; auto. intros i [<-|[]].
  now destruct (B (f a) (f a)) as ([E|E] & X & _); rewrite E in X.
  destruct (B (f a) (f c)) as ([E|E] & X & Y); rewrite E in *;
    [destruct (IH a) as (b & V & H)|destruct (IH c) as (b & V & H)]; exists b; (split; [exact V|]);
    intros i [<-|[<-|K]]; simpl in H; eauto.
Qed.

Section WrittenOut.
Context {I : Finite} (f : I -> R).
Let folded better := fold_left better (map f (tl (elements I))) (f (hd (any I) (elements I))).

Lemma head_or_tail i : In i (hd (any I) (elements I) :: tl (elements I)).
Proof. generalize (all_listed I i). now destruct (elements I). Qed.

Lemma maximum_written_out : folded Rmax = maximum f.
Proof.
  destruct (fold_attains Rmax Rle f) with
    (l := tl (elements I)) (a := hd (any I) (elements I)) as (b & E & H).
  piecewise. piecewise. unfold folded; rewrite E.
  generalize (H _ (head_or_tail (argmax f))) (maximum_bound f b). unfold maximum; simpl; lra.
Qed.

Lemma minimum_written_out : folded Rmin = minimum f.
Proof.
  destruct (fold_attains Rmin Rge f) with
    (l := tl (elements I)) (a := hd (any I) (elements I)) as (b & E & H).
  piecewise. piecewise. unfold folded; rewrite E.
  generalize (H _ (head_or_tail (argmin f))) (minimum_bound f b). unfold minimum; simpl; lra.
Qed.

End WrittenOut.

(** * Quantifiers as numbers *)

Lemma indicator_forall {I : Finite} (P : Prop) (Q : I -> Prop) :
  (P <-> forall i, Q i) -> indicator P = Min (i : I), indicator (Q i).
Proof.
  intro E. generalize (minimum_bound (fun i => indicator (Q i))). unfold minimum.
  generalize (argmin (fun i => indicator (Q i))). intros a H.
  destruct (Classical_Prop.classic (Q a)) as [A|A]. rewrite !indicator_1; auto. apply E; intro i.
  apply condition_as_sign. rewrite <- (indicator_1 _ A). apply H.
  rewrite !indicator_0; firstorder.
Qed.

Lemma indicator_exists {I : Finite} (P : Prop) (Q : I -> Prop) :
  (P <-> exists i, Q i) -> indicator P = Max (i : I), indicator (Q i).
Proof.
  intro E. generalize (maximum_bound (fun i => indicator (Q i))). unfold maximum.
  generalize (argmax (fun i => indicator (Q i))). intros a H.
  destruct (Classical_Prop.classic (Q a)) as [A|A]. rewrite !indicator_1; firstorder.
  rewrite !indicator_0; auto. rewrite E; intros [i K]. specialize (H i).
  rewrite (indicator_0 _ A), (indicator_1 _ K) in H. simpl in H; lra.
Qed.
