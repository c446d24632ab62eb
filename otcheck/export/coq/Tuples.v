(** The set of all functions from draws to points. Samples and vectors of signs are such tuples. *)

From OTCheck Require Import Sums.

Fixpoint product_list {A} (l : list A) (f : A -> R) :=
  match l with
  | [] => 1
  | x :: l => f x * product_list l f
  end.

Definition product (I : Finite) := product_list (elements I).

Lemma product_list_ext A l (f g : A -> R) :
  (forall x, In x l -> f x = g x) -> product_list l f = product_list l g.
Proof. induction l; simpl; auto. intro H; rewrite H, IHl; auto. Qed.

Lemma sum_list_ext A l (f g : A -> R) : (forall x, f x = g x) -> sum_list l f = sum_list l g.
Proof. intro; f_equal; now apply array_ext. Qed.

Lemma sum_list_scale A l c (f : A -> R) : sum_list l (fun x => c * f x) = c * sum_list l f.
Proof. induction l; simpl; [|rewrite IHl]; lra. Qed.

Lemma product_list_1 A l (f : A -> R) : (forall x, f x = 1) -> product_list l f = 1.
Proof. intro H; induction l; simpl; auto. rewrite H, IHl; lra. Qed.

Lemma product_list_0 A l (f : A -> R) x : In x l -> f x = 0 -> product_list l f = 0.
Proof. induction l; simpl; intros [] E; subst. rewrite E; lra. rewrite IHl; auto; lra. Qed.

Lemma product_list_mul A l (f g : A -> R) :
  product_list l (fun x => f x * g x) = product_list l f * product_list l g.
Proof. induction l; simpl; [|rewrite IHl]; lra. Qed.

Lemma term_le_sum_list A l (f : A -> R) x : (forall y, 0 <= f y) -> In x l -> f x <= sum_list l f.
Proof.
  intro H; induction l; simpl; intros []; subst. generalize (sum_list_nonneg _ l f H); lra.
  specialize (H a); intuition lra.
Qed.

Lemma listed_once (I : Finite) : NoDup (elements I).
Proof.
  assert (H : forall x, sum_list (elements I) (kronecker I x) <= 1)
    by (intro; rewrite <- sum_def, kronecker_mass; lra).
  induction (elements I); constructor. intro K.
  apply (term_le_sum_list _ _ (kronecker I a)) in K; [|apply kronecker_nonneg].
  specialize (H a); simpl in H. rewrite kronecker_refl in *; lra. apply IHl; intro x.
  generalize (H x) (kronecker_nonneg I x a); simpl; lra.
Qed.

Definition same_element (I : Finite) (x y : I) : {x = y} + {x <> y}.
Proof.
  destruct (Req_EM_T (kronecker I x y) 1); [left|right]; destruct (kronecker_def I x y);
    intuition lra.
Qed.

Section Tuples.
Variables m n : Finite.

(** The tuple [s] with the point [x] in its place [t]. *)
Definition change (s : m -> n) t x : m -> n := fun u => if same_element m t u then x else s u.

Fixpoint all_tuples l : list (m -> n) :=
  match l with
  | [] => [fun _ => any n]
  | t :: l => flat_map (fun x => map (fun s => change s t x) (all_tuples l)) (elements n)
  end.

(** The distributive law, on which all facts about product laws rest. *)
Lemma distribute q :
  sum_list (all_tuples (elements m)) (fun s => product m (fun t => q t (s t))) =
  product m (fun t => sum n (q t)).
Proof.
  unfold product. induction (listed_once m) as [|t l N _ IH]; simpl. lra. rewrite sum_def, <- IH.
  clear IH. induction (elements n); simpl. lra.
  rewrite sum_list_app, IHl0, sum_list_map, Rmult_plus_distr_r. f_equal.
  rewrite <- sum_list_scale. apply sum_list_ext; intro s. unfold change.
  destruct (same_element m t t); [|easy]. f_equal. apply product_list_ext; intros u ?.
  destruct (same_element m t u); congruence.
Qed.

Let agree (s r : m -> n) := product m (fun t => kronecker n (s t) (r t)).

Lemma tuples_kronecker s r : s = r /\ agree s r = 1 \/ s <> r /\ agree s r = 0.
Proof.
  assert (H : (forall t, In t (elements m) -> s t = r t) \/ exists t, s t <> r t).
  { induction (elements m) as [|a l [H|H]]; auto. now left.
    destruct (same_element n (s a) (r a)); eauto. left; intros t [<-|]; auto. }
  destruct H as [H|[t H]]; [left|right].
  replace r with s by (apply array_ext; auto using all_listed). split; auto.
  apply product_list_1; intro; apply kronecker_refl. split. congruence.
  apply (product_list_0 _ _ _ t (all_listed m t)). destruct (kronecker_def n (s t) (r t)); tauto.
Qed.

Lemma tuples_mass s : sum_list (all_tuples (elements m)) (agree s) = 1.
Proof.
  unfold agree. rewrite (distribute (fun t => kronecker n (s t))).
  apply product_list_1; intro; apply kronecker_mass.
Qed.

Lemma tuples_listed s : In s (all_tuples (elements m)).
Proof.
  generalize (tuples_mass s). induction (all_tuples (elements m)); simpl. lra.
  destruct (tuples_kronecker s a) as [[]|[_ ->]]; auto. intro; right; apply IHl; lra.
Qed.

Definition tuples_sum f := sum_list (all_tuples (elements m)) f.

Definition tuples_card := tuples_sum (fun _ => 1).

Definition tuples : Finite :=
  Build_Finite (m -> n) (fun _ => any n) (all_tuples (elements m)) tuples_sum tuples_card agree
  tuples_listed (fun _ => eq_refl) eq_refl tuples_kronecker tuples_mass.

End Tuples.

Arguments change {m n}.
