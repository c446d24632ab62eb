(** The meaning of an expression, and the proof that its normal form has the same value. *)

From Coq Require Import QArith Qreals Permutation Bool.
From OTCheck Require Import Sums Signs NormalForm.
Open Scope R_scope.

Section Meaning.

(** The set of each sort. *)
Variable S : nat -> Finite.

(** An element of any of the sets. *)
Record element := tagged { sort_of : nat; untagged : S sort_of }.

Fixpoint cast (P : nat -> Type) a b : P a -> P b -> P b :=
  match a, b with
  | O, O => fun x _ => x
  | Datatypes.S a, Datatypes.S b => cast (fun n => P (Datatypes.S n)) a b
  | _, _ => fun _ d => d
  end.

(** The element, if it is of the sort [s]. *)
Definition get s (u : element) : S s := cast (fun n => S n) (sort_of u) s (untagged u) (any (S s)).

Lemma get_tagged s x : get s (tagged s x) = x.
Proof.
  assert (forall a P x d, cast P a a x d = x)
    by (induction a; simpl; intros; auto; apply (IHa (fun n => P (Datatypes.S n)))).
  apply (H s (fun n => S n)).
Qed.

Definition some_element := tagged 0 (any _).

Fixpoint array l : Type := match l with [] => R | s :: l => S s -> array l end.

Fixpoint entry l : array l -> list element -> R :=
  match l with
  | [] => fun f _ => f
  | s :: l => fun f a => entry l (f (get s (hd some_element a))) (tl a)
  end.

Fixpoint always k l : array l -> Prop :=
  match l with
  | [] => has_sign k
  | s :: l => fun f => forall x, always k l (f x)
  end.

(** An array of reals, with the sign that all of its entries have. *)
Record symbol := Signed {
  sorts_of : list nat;
  array_of : array sorts_of;
  sign_of : sign;
  sign_holds : always sign_of sorts_of array_of;
}.

(** The point that a tuple has in a place. *)
Variable point_drawn : element -> element -> element.
Variable symbols : list symbol.

(** A value for each index. *)
Definition valuation := index -> element.

Definition value_of (v : valuation) (i : index) := tagged (fst i) (get (fst i) (v i)).

Definition update (v : valuation) i u : valuation := fun j => if index_eqb j i then u else v j.

Definition head_value h a :=
  match h with
  | Symbol k => let y := nth k symbols (Signed [] 0 AnySign I) in entry _ (array_of y) a
  | Size s => card (S s)
  | Delta s => kronecker (S s) (get s (hd some_element a)) (get s (hd some_element (tl a)))
  | Draw s => kronecker (S s) (get s (point_drawn (hd some_element a) (hd some_element (tl a))))
    (get s (hd some_element (tl (tl a))))
  end.

Definition factor_value f v :=
  if is_inverted f then / head_value (head_of f) (map (value_of v) (indices f))
  else head_value (head_of f) (map (value_of v) (indices f)).

Definition sum_over (i : index) (g : valuation -> R) : valuation -> R :=
  fun v => sum (S (fst i)) (fun x => g (update v i (tagged _ x))).

(** By computation, this is the real expression that the syntax spells. *)
Fixpoint evaluate e v :=
  match e with
  | Whole z => IZR z
  | Fraction z p => IZR z / IZR (Zpos p)
  | Add a b => evaluate a v + evaluate b v
  | Sub a b => evaluate a v - evaluate b v
  | Mul a b => evaluate a v * evaluate b v
  | Opp a => - evaluate a v
  | Sum i a => sum_over i (evaluate a) v
  | Entry f => factor_value f v
  end.

Fixpoint product_value fs v :=
  match fs with
  | [] => 1
  | f :: l => factor_value f v * product_value l v
  end.

Fixpoint sums bs g := match bs with [] => g | i :: l => sums l (sum_over i g) end.

Definition monomial_value (m : monomial) := sums (fst m) (product_value (snd m)).

Definition term_value v (t : term) := Q2R (fst t) * monomial_value (snd t) v.

(** * Sums commute, and pass factors that ignore their index *)

Lemma sums_ext bs f g : (forall v, f v = g v) -> sums bs f = sums bs g.
Proof. intro; f_equal; now apply array_ext. Qed.

Lemma sums_app a b g : sums (a ++ b) g = sums b (sums a g).
Proof. revert g; induction a; simpl; auto. Qed.

Lemma update_swap v i j a b : i <> j -> update (update v i a) j b = update (update v j b) i a.
Proof.
  intro; apply array_ext; intro k; unfold update.
  destruct (index_eqb_spec k j), (index_eqb_spec k i); congruence.
Qed.

Lemma update_twice v i a b : update (update v i a) i b = update v i b.
Proof. apply array_ext; intro k; unfold update; now destruct (index_eqb k i). Qed.

Lemma sums_perm a b : Permutation a b -> forall g, sums a g = sums b g.
Proof.
  induction 1; simpl; intros; auto; try congruence. apply sums_ext; intro v.
  destruct (index_eqb_spec x y). now subst. unfold sum_over. rewrite sum_swap.
  do 2 (apply sum_ext; intro). now rewrite update_swap.
Qed.

Lemma product_perm a b v : Permutation a b -> product_value a v = product_value b v.
Proof. induction 1; simpl; try congruence; ring. Qed.

Lemma product_app a b v : product_value (a ++ b) v = product_value a v * product_value b v.
Proof. induction a; simpl; [|rewrite IHa]; ring. Qed.

Definition ignores i (g : valuation -> R) := forall v u, g (update v i u) = g v.

Lemma product_ignores i fs : occurs i fs = false -> ignores i (product_value fs).
Proof.
  intros H v u; induction fs; simpl in *; auto. apply orb_false_iff in H as [H G].
  rewrite IHfs by auto. f_equal. unfold factor_value.
  replace (map (value_of (update v i u)) (indices a)) with (map (value_of v) (indices a)); auto.
  induction (indices a); simpl in *; auto. apply orb_false_iff in H as [H K]. rewrite IHl by auto.
  unfold value_of, update. now rewrite H.
Qed.

Lemma sums_ignore i bs : forall g, ignores i g -> ignores i (sums bs g).
Proof.
  induction bs; simpl; auto. intros g H; apply IHbs; intros v u; apply sum_ext; intro x.
  destruct (index_eqb_spec i a). subst; now rewrite update_twice. now rewrite update_swap, H.
Qed.

Lemma sums_pull h bs :
  (forall i, In i bs -> ignores i h) ->
  forall g, sums bs (fun v => g v * h v) = fun v => sums bs g v * h v.
Proof.
  induction bs; simpl; auto. intros H g. rewrite <- IHbs by auto. apply sums_ext; intro v.
  unfold sum_over. rewrite <- sum_scale_r. apply sum_ext; intro. rewrite H; auto.
Qed.

(** * Each stage keeps the value *)

Lemma term_mul_sound v s t :
  apart s t = true -> apart t s = true ->
  term_value v (term_mul s t) = term_value v s * term_value v t.
Proof.
  destruct s as [c [a f]], t as [d [b g]]; unfold apart, term_value, monomial_value; simpl.
  rewrite !forallb_forall. intros A B.
  rewrite Q2R_mult, sums_app, (sums_ext b _ (fun v => product_value g v * product_value f v)),
    sums_pull, (sums_ext a _ (fun v => product_value f v * sums b (product_value g) v)), sums_pull.
  ring. intros; apply sums_ignore, product_ignores, negb_true_iff; auto. intro; ring.
  intros; apply product_ignores, negb_true_iff; auto. intro; rewrite product_app; ring.
Qed.

Lemma term_opp_sound v l : sum_list (map term_opp l) (term_value v) = - sum_list l (term_value v).
Proof. induction l; simpl. lra. rewrite IHl; unfold term_value; simpl. rewrite Q2R_opp; lra. Qed.

Lemma expand_sound e :
  well_formed e = true -> forall v, evaluate e v = sum_list (expand e) (term_value v).
Proof.
  induction e; simpl; rewrite ?andb_true_iff; intros H v; rewrite ?sum_list_app, ?term_opp_sound;
    try (unfold term_value, monomial_value, Q2R; simpl; field; try apply not_0_IZR; easy).
  1,2: rewrite IHe1, IHe2 by tauto; lra.
  - rewrite IHe1, IHe2 by tauto. destruct H as [_ H]; clear IHe1 IHe2.
    induction (expand e1); simpl in *. lra. apply andb_true_iff in H as [H G].
    rewrite sum_list_app, <- IHl, Rmult_plus_distr_r by auto. f_equal. clear G IHl.
    induction (expand e2); simpl in *. lra. rewrite !andb_true_iff in H.
    rewrite term_mul_sound, <- IHl0 by tauto. lra.
  - now rewrite IHe.
  - unfold sum_over. erewrite sum_ext by (intro; now apply IHe). clear.
    induction (expand e); simpl. rewrite sum_const; lra. rewrite sum_add, IHl. f_equal.
    unfold term_value, monomial_value; simpl. now rewrite sum_scale_l, sums_app.
Qed.

Lemma rename_sound i n fs v :
  product_value (rename i n fs) v = product_value fs (update v i (value_of v (fst i, n))).
Proof.
  induction fs; simpl; auto. rewrite IHfs; f_equal. unfold factor_value; simpl.
  rewrite map_map, (map_ext _ (value_of (update v i (value_of v (fst i, n))))); auto.
  intro j; unfold update, value_of; destruct (index_eqb_spec j i); auto. subst; simpl.
  now rewrite get_tagged.
Qed.

Lemma delta_value s a b v :
  factor_value (delta_factor s a b) v = kronecker (S s) (get s (v (s, a))) (get s (v (s, b))).
Proof. unfold factor_value, value_of; simpl. now rewrite !get_tagged. Qed.

Lemma product_ext fs v w :
  (forall i, value_of v i = value_of w i) -> product_value fs v = product_value fs w.
Proof.
  intro H; induction fs; simpl; auto. unfold factor_value. now rewrite IHfs, (map_ext _ _ H).
Qed.

Lemma tie_sound s a b bs fs :
  a <> b -> monomial_value (tie s a b bs fs) = monomial_value (bs, delta_factor s a b :: fs).
Proof.
  intro N; unfold tie, monomial_value. destruct (extract _ bs) as [[i r]|] eqn:E; cbn [fst snd].
  - apply extract_spec in E as [E P]. apply index_eqb_eq in E; subst. rewrite (sums_perm _ _ P).
    cbn [sums]. apply sums_ext; intro v. rewrite rename_sound.
    unfold sum_over, value_of; cbn [fst product_value].
    rewrite <- (sum_kronecker (S s) (get s (v (s, a))) (fun x =>
      product_value fs (update v (s, b) (tagged s x)))).
    apply sum_ext; intro x. f_equal. rewrite delta_value. unfold update.
    rewrite index_eqb_refl, get_tagged. destruct (index_eqb_spec (s, a) (s, b)); congruence.
  - apply sums_ext; intro v. rewrite product_app, rename_sound; cbn [product_value fst].
    rewrite delta_value.
    destruct (kronecker_def (S s) (get s (v (s, a))) (get s (v (s, b)))) as [[H ->]|[_ ->]]; [|lra].
    rewrite (product_ext _ _ v). lra. intro j; unfold value_of, update.
    destruct (index_eqb_spec j (s, b)); auto. subst; simpl. now rewrite get_tagged, H.
Qed.

Lemma contract_one_sound m : monomial_value (contract_one m) = monomial_value m.
Proof.
  destruct m as [bs fs]; unfold contract_one. destruct (extract _ fs) as [[f r]|] eqn:E; auto.
  apply extract_spec in E as [_ P]. destruct f as [[| |s|] w [|[? a] [|[? b] []]]]; auto.
  destruct (factor_eqb _ _) eqn:E; auto. apply factor_eqb_eq in E; rewrite E in P. clear E.
  destruct (N.eqb_spec a b); [|match goal with
    |- context [if ?c then tie _ _ _ _ _ else _] => destruct c end; rewrite tie_sound by auto];
    apply sums_ext; intro v; cbn [snd]; rewrite (product_perm _ _ v P); cbn [product_value];
    rewrite ?delta_value; auto.
  subst; rewrite kronecker_refl; lra. now rewrite kronecker_sym.
Qed.

Lemma sum_unused_sound m : monomial_value (sum_unused m) = monomial_value m.
Proof.
  destruct m as [bs fs]; unfold sum_unused. destruct (extract _ bs) as [[i r]|] eqn:E; auto.
  apply extract_spec in E as [E P]. unfold monomial_value; cbn [fst snd].
  rewrite (sums_perm _ _ P). cbn [sums]. apply sums_ext; intro v. unfold sum_over.
  erewrite sum_ext by (intro; now apply product_ignores, negb_true_iff). now rewrite sum_const.
Qed.

Lemma insert_sound f l v : product_value (insert f l) v = factor_value f v * product_value l v.
Proof. induction l; simpl; auto. destruct (factor_compare f a); simpl; auto. rewrite IHl; ring. Qed.

Lemma renumber_sound o : forall k m, monomial_value (renumber k o m) = monomial_value m.
Proof.
  induction o; simpl; intros k [bs fs]; cbn [fst snd].
  - apply sums_ext; intro v; simpl. induction fs; simpl; auto. now rewrite insert_sound, IHfs.
  - destruct (extract _ bs) as [[i r]|] eqn:E; auto. apply extract_spec in E as [E P].
    apply index_eqb_eq in E; subst i. destruct (occurs _ fs) eqn:E; auto. rewrite IHo.
    unfold monomial_value; cbn [fst snd]. rewrite (sums_perm _ _ P). simpl.
    apply sums_ext; intro v. apply sum_ext; intro x. rewrite rename_sound.
    unfold value_of; cbn [fst]. unfold update at 3. rewrite index_eqb_refl, get_tagged.
    destruct (index_eqb_spec (fst a, k) a) as [H|H]. now rewrite H, update_twice.
    rewrite update_swap by auto. now apply product_ignores.
Qed.

Lemma least_naming_sound m : monomial_value (least_naming m) = monomial_value m.
Proof.
  unfold least_naming. destruct (walks _ _ _ _) as [|first others]; auto.
  induction others; cbn [fold_right]. apply renumber_sound.
  unfold least at 1. destruct (list_compare _ _ _); auto using renumber_sound.
Qed.

Lemma iter_sound f n m :
  (forall m, monomial_value (f m) = monomial_value m) ->
  monomial_value (Nat.iter n f m) = monomial_value m.
Proof. intro H; induction n; simpl; auto. now rewrite H. Qed.

Lemma contract_sound m : monomial_value (contract m) = monomial_value m.
Proof. apply iter_sound, contract_one_sound. Qed.

Lemma as_draw_sound f s a b x : as_draw f = Some (s, a, b, x) -> f = draw_factor s a b x.
Proof.
  unfold as_draw. destruct f as [[] w [|? [|? [|[] []]]]]; try easy.
  destruct (factor_eqb _ _) eqn:E; try easy. apply factor_eqb_eq in E. congruence.
Qed.

Lemma draw_value s a b x v :
  factor_value (draw_factor s a b x) v =
  kronecker (S s) (get s (point_drawn (value_of v a) (value_of v b))) (get s (v (s, x))).
Proof. unfold factor_value; simpl. unfold value_of at 3; simpl. now rewrite get_tagged. Qed.

Lemma merge_draws_sound m : monomial_value (merge_draws m) = monomial_value m.
Proof.
  unfold merge_draws; rewrite contract_sound. apply sums_ext; intro v; cbn [snd].
  induction (snd m) as [|f r]; auto. cbn [drawn_twice].
  destruct (as_draw f) as [[[[s a] b] x]|] eqn:P; [destruct (extract _ r) as [[g q]|] eqn:E|];
    cbn [product_value]; try now rewrite IHr.
  apply as_draw_sound in P. apply extract_spec in E as [E Q]. apply factor_eqb_eq in E.
  rewrite (product_perm _ _ v Q); cbn [product_value]. rewrite E at 2. subst f.
  rewrite !draw_value, delta_value.
  destruct (kronecker_def (S s) (get s (point_drawn (value_of v a) (value_of v b)))
    (get s (v (s, x)))) as [[-> _]|[_ ->]]; lra.
Qed.

Lemma sum_lone_draws_sound m : monomial_value (sum_lone_draws m) = monomial_value m.
Proof.
  unfold sum_lone_draws. induction (fst m) as [|i l IH]; auto. cbn [fold_right]. rewrite <- IH.
  generalize (fold_right sum_lone_draw m l); clear; intros [bs fs].
  unfold sum_lone_draw; cbn [fst snd]. destruct (extract _ fs) as [[f r]|] eqn:A; auto.
  destruct (extract _ bs) as [[j q]|] eqn:B; auto.
  destruct (as_draw f) as [[[[s a] b] x]|] eqn:P; auto. destruct (_ && _) eqn:C; auto.
  apply extract_spec in A as [_ A]. apply extract_spec in B as [E B]. apply as_draw_sound in P.
  rewrite andb_true_iff, negb_true_iff, !orb_false_iff in C. destruct C as [C [[O G] H]].
  apply index_eqb_eq in E, C. subst. unfold monomial_value; cbn [fst snd].
  rewrite (sums_perm _ _ B). cbn [sums]. apply sums_ext; intro v. unfold sum_over; cbn [fst].
  rewrite <- (sum_kronecker (S s) (get s (point_drawn (value_of v a) (value_of v b))) (fun _ =>
    product_value r v)).
  apply sum_ext; intro y. rewrite (product_perm _ _ _ A); cbn [product_value].
  rewrite draw_value, (product_ignores _ _ O). unfold value_of, update.
  now rewrite G, H, index_eqb_refl, get_tagged.
Qed.

Let signs := map sign_of symbols.

(** * Signs *)

Lemma head_sign_sound f a : has_sign (factor_sign signs f) (head_value (head_of f) a).
Proof.
  unfold factor_sign, signs; destruct (head_of f); simpl; auto using card_pos, kronecker_nonneg.
  change AnySign with (sign_of (Signed [] 0 AnySign I)) at 1. rewrite map_nth.
  destruct (nth k symbols _) as [l g s H]; simpl. revert a; induction l; simpl; auto.
Qed.

Lemma factor_sign_sound f v : has_sign (factor_sign signs f) (factor_value f v).
Proof.
  unfold factor_value; destruct (is_inverted f); [apply signed_inv|]; apply head_sign_sound.
Qed.

Lemma cancel_sound m : monomial_value (cancel signs m) = monomial_value m.
Proof.
  apply sums_ext; intro v; simpl. induction (snd m); simpl; auto. rewrite <- IHl.
  generalize (fold_right (cancel_one signs) [] l); intro r. unfold cancel_one.
  destruct (sign_implies _ Positive) eqn:K; auto. destruct (extract _ r) as [[g q]|] eqn:E; auto.
  apply extract_spec in E as [E P]. apply factor_eqb_eq in E; subst g.
  rewrite (product_perm _ _ v P); simpl.
  generalize (weaken _ _ K (head_sign_sound a (map (value_of v) (indices a)))).
  unfold factor_value; simpl. destruct (is_inverted a); simpl; intro; field; lra.
Qed.

Lemma simplify_sound m : monomial_value (simplify signs m) = monomial_value m.
Proof.
  unfold simplify.
  now rewrite least_naming_sound, cancel_sound, (iter_sound _ _ _ sum_unused_sound),
    (iter_sound _ _ _ sum_lone_draws_sound), cancel_sound, (iter_sound _ _ _ merge_draws_sound),
    contract_sound.
Qed.

Lemma add_term_sound v t l :
  sum_list (add_term t l) (term_value v) = term_value v t + sum_list l (term_value v).
Proof.
  induction l; cbn [add_term sum_list]; auto.
  destruct (list_eqb factor_eqb _ _) eqn:A; [destruct (list_eqb index_eqb _ _) eqn:B|];
    cbn [sum_list]; try lra.
  apply (list_eqb_eq _ _ factor_eqb_eq) in A; apply (list_eqb_eq _ _ index_eqb_eq) in B.
  unfold term_value, monomial_value; cbn [fst snd].
  rewrite (Qeq_eqR _ _ (Qred_correct _)), Q2R_plus, A, B. lra.
Qed.

Lemma product_sign_sound v : forall l, has_sign (product_sign signs l) (product_value l v).
Proof.
  fix IH 1. intros [|f l]; cbn [product_sign product_value]. simpl; lra.
  destruct (sign_implies _ NonNegative). apply signed_mul. apply factor_sign_sound. apply IH.
  destruct l as [|g m]. exact I. destruct (factor_eqb f g) eqn:E; [|exact I].
  apply factor_eqb_eq in E; subst. cbn [product_value]. rewrite <- Rmult_assoc. apply signed_mul.
  simpl; nra. apply IH.
Qed.

Lemma sums_sign k bs :
  forall g, (forall v, has_sign (sign_sum k) (g v)) ->
  forall v, has_sign (sign_sum k) (sums bs g v).
Proof.
  induction bs; simpl; auto. intros g H; apply IHbs; intro v.
  replace (sign_sum k) with (sign_sum (sign_sum k)) by now destruct k. apply signed_sum; auto.
Qed.

(** What exported proofs use. *)
Theorem by_normal_form v s k e :
  map sign_of symbols = s -> check s k e = true -> has_sign k (evaluate e v).
Proof.
  intros <-; fold signs. unfold check; rewrite andb_true_iff; intros [W K]. apply (weaken _ _ K).
  clear K. replace (evaluate e v) with (sum_list (normal_form signs e) (term_value v)).
  - induction (normal_form signs e); cbn [fold_right sum_list]. reflexivity.
    apply signed_add; auto. apply signed_mul. destruct (fst a) as [[] d]; unfold Q2R; simpl; auto.
    lra. apply Rdiv_lt_0_compat; now apply IZR_lt. apply sums_sign; intro w.
    generalize (product_sign_sound w (snd (snd a))). now destruct (product_sign _ _).
  - rewrite expand_sound by auto. unfold normal_form.
    induction (expand e); cbn [fold_right sum_list]; auto. rewrite add_term_sound, IHl.
    unfold term_value; cbn [fst snd]. now rewrite simplify_sound.
Qed.

Definition no_indices : valuation := fun _ => some_element.

Definition with_index (s : nat) (n : N) (x : S s) (v : valuation) := update v (s, n) (tagged s x).

End Meaning.

Ltac by_computing := vm_cast_no_check (eq_refl true).

Strategy expand [evaluate factor_value head_value entry sum_over get cast value_of update with_index
  Index array_of].
