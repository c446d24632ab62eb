(** Finite sets that are not empty, and sums over them. Each size of a statement is such a set. *)

From Coq Require Export Reals Lra Psatz List FunctionalExtensionality.
Export ListNotations.
Open Scope R_scope.

Notation ℝ := R (only parsing).

Fixpoint sum_list {A} (l : list A) (f : A -> R) :=
  match l with
  | [] => 0
  | x :: l => f x + sum_list l f
  end.

(** A type with a list of all its elements, each once. The sum, the number of elements and
    Kronecker's delta are fields, which the laws tie to that list. So on a product of sets they
    unfold to nested sums and products. *)
Record Finite := {
  carrier :> Type;
  any : carrier;
  elements : list carrier;
  sum : (carrier -> R) -> R;
  card : R;
  kronecker : carrier -> carrier -> R;
  all_listed : forall x, In x elements;
  sum_def : forall f, sum f = sum_list elements f;
  card_def : card = sum (fun _ => 1);
  kronecker_def : forall x y, x = y /\ kronecker x y = 1 \/ x <> y /\ kronecker x y = 0;
  kronecker_mass : forall x, sum (kronecker x) = 1;
}.

Notation "'Σ' ( i : I ) , e" :=
  (sum I (fun i => e)) (at level 45, i name, e at level 45, right associativity).

(** * Sums *)

Lemma array_ext {A B} {f g : A -> B} : (forall x, f x = g x) -> f = g.
Proof. apply functional_extensionality. Qed.

Lemma sum_ext (I : Finite) f g : (forall i, f i = g i) -> sum I f = sum I g.
Proof. intro; f_equal; now apply array_ext. Qed.

Lemma sum_add I f g : sum I (fun i => f i + g i) = sum I f + sum I g.
Proof. rewrite !sum_def; induction (elements I); simpl; lra. Qed.

Lemma sum_scale_l I c f : sum I (fun i => c * f i) = c * sum I f.
Proof. rewrite !sum_def; induction (elements I); simpl; [|rewrite IHl]; lra. Qed.

Lemma sum_scale_r I c f : sum I (fun i => f i * c) = sum I f * c.
Proof. rewrite Rmult_comm, <- sum_scale_l; apply sum_ext; intro; lra. Qed.

Lemma sum_sub I f g : sum I (fun i => f i - g i) = sum I f - sum I g.
Proof. rewrite !sum_def; induction (elements I); simpl; lra. Qed.

Lemma sum_const I c : sum I (fun _ => c) = card I * c.
Proof. rewrite card_def, <- sum_scale_r; apply sum_ext; intro; lra. Qed.

Lemma sum_swap (I J : Finite) f :
  sum I (fun i => sum J (f i)) = sum J (fun j => sum I (fun i => f i j)).
Proof.
  rewrite sum_def, (sum_ext J _ (fun j => sum_list (elements I) (fun i => f i j)))
    by (intro; apply sum_def).
  induction (elements I); simpl. rewrite sum_const; lra. now rewrite sum_add, IHl.
Qed.

Lemma sum_list_nonneg A l (f : A -> R) : (forall i, 0 <= f i) -> 0 <= sum_list l f.
Proof. intro H; induction l; simpl; [|specialize (H a)]; lra. Qed.

Lemma sum_nonneg (I : Finite) f : (forall i, 0 <= f i) -> 0 <= sum I f.
Proof. rewrite sum_def; apply sum_list_nonneg. Qed.

Lemma sum_le (I : Finite) f g : (forall i, f i <= g i) -> sum I f <= sum I g.
Proof.
  intro H.
  assert (0 <= sum I (fun i => g i - f i)) by (apply sum_nonneg; intro i; specialize (H i); lra).
  rewrite sum_sub in H0; lra.
Qed.

Lemma term_le_sum (I : Finite) f x : (forall i, 0 <= f i) -> f x <= sum I f.
Proof.
  intro H; rewrite sum_def; generalize (all_listed I x); induction (elements I); simpl; intros [];
    subst.
  generalize (sum_list_nonneg _ l f H); lra. specialize (H a); intuition lra.
Qed.

Lemma sum_pos (I : Finite) f : (forall i, 0 < f i) -> 0 < sum I f.
Proof. intro H; eapply Rlt_le_trans; [apply (H (any I))|apply term_le_sum; intro; left; auto]. Qed.

Lemma card_pos I : 0 < card I.
Proof. rewrite card_def; apply sum_pos; intro; lra. Qed.

Lemma kronecker_nonneg (I : Finite) x y : 0 <= kronecker I x y.
Proof. destruct (kronecker_def I x y); lra. Qed.

Lemma kronecker_refl (I : Finite) x : kronecker I x x = 1.
Proof. destruct (kronecker_def I x x); tauto. Qed.

Lemma kronecker_sym (I : Finite) x y : kronecker I x y = kronecker I y x.
Proof. destruct (kronecker_def I x y) as [[]|[]], (kronecker_def I y x) as [[]|[]]; congruence. Qed.

Lemma sum_kronecker (I : Finite) x f : sum I (fun y => kronecker I x y * f y) = f x.
Proof.
  rewrite (sum_ext _ _ (fun y => kronecker I x y * f x)).
  rewrite sum_scale_r, kronecker_mass; lra.
  intro y; destruct (kronecker_def I x y) as [[-> _]|[_ ->]]; lra.
Qed.

Set Primitive Projections.
(** * Products of sets *)

Record couple A B := pair_of { left_of : A; right_of : B }.
Unset Primitive Projections.
Arguments pair_of {A B}.
Arguments left_of {A B}.
Arguments right_of {A B}.

Lemma sum_list_app A l m (f : A -> R) : sum_list (l ++ m) f = sum_list l f + sum_list m f.
Proof. induction l; simpl; lra. Qed.

Lemma sum_list_map A B (g : A -> B) l f : sum_list (map g l) f = sum_list l (fun x => f (g x)).
Proof. induction l; simpl; lra. Qed.

Section Times.
Variables I J : Finite.
Let all_pairs := flat_map (fun i => map (pair_of i) (elements J)) (elements I).

Lemma pairs_listed x : In x all_pairs.
Proof.
  apply in_flat_map; exists (left_of x); split. apply all_listed.
  apply (in_map (pair_of (left_of x)) _ (right_of x)), all_listed.
Qed.

Lemma pairs_sum f : sum I (fun i => sum J (fun j => f (pair_of i j))) = sum_list all_pairs f.
Proof.
  unfold all_pairs; rewrite sum_def; induction (elements I); simpl; auto.
  now rewrite sum_list_app, sum_list_map, IHl, sum_def.
Qed.

Lemma pairs_card : card I * card J = sum I (fun _ => sum J (fun _ => 1)).
Proof. rewrite !sum_const; lra. Qed.

Lemma pairs_kronecker (x y : couple I J) : let d :=
  kronecker I (left_of x) (left_of y) * kronecker J (right_of x) (right_of y) in x = y /\
  d = 1 \/ x <> y /\ d = 0.
Proof.
  destruct x as [a b], y as [c d]; simpl.
  destruct (kronecker_def I a c) as [[? ->]|[? ->]], (kronecker_def J b d) as [[? ->]|[? ->]];
    [left; split; [congruence|lra]|right; split; [congruence|lra]..].
Qed.

Lemma pairs_mass (x : couple I J) :
  sum I (fun i => sum J (fun j => kronecker I (left_of x) i * kronecker J (right_of x) j)) = 1.
Proof.
  rewrite <- (kronecker_mass I (left_of x)); apply sum_ext; intro;
    rewrite sum_scale_l, kronecker_mass; lra.
Qed.

(** The set of the pairs. *)
Definition times : Finite :=
  Build_Finite (couple I J) (pair_of (any I) (any J)) all_pairs (fun f =>
  sum I (fun i => sum J (fun j => f (pair_of i j)))) (card I * card J) (fun x y =>
  kronecker I (left_of x) (left_of y) * kronecker J (right_of x) (right_of y)) pairs_listed
  pairs_sum pairs_card pairs_kronecker pairs_mass.

End Times.

(** The set of one element. Fixed.v has one of each size. *)
Definition point : Finite.
Proof.
  refine (Build_Finite unit tt [tt] (fun f => f tt) 1 (fun _ _ => 1) _ _ _ _ _); auto.
  intros []; now left. intro; simpl; lra. intros [] []; auto.
Defined.

(** A probability distribution. *)
Definition is_law {I : Finite} (p : I -> R) : Prop := (forall i, 0 <= p i) /\ sum I p = 1.
