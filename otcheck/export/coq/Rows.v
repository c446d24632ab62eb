(** The normal form of polynomials in which some symbols have a single 1 along an index. Two such
    factors that differ only there give a delta, and a sum of one along it is 1. *)

From Coq Require Import QArith Qreals Permutation Bool.
From OTCheck Require Import Sums Signs NormalForm Normaliser.
Open Scope R_scope.

(** The number of a symbol, and the place and the sort of that index. *)
Record row := Row { row_symbol : nat; row_place : nat; row_sort : nat }.

Definition row_factor r before x after :=
  Factor (Symbol (row_symbol r)) false (before ++ (row_sort r, x) :: after).

Definition row_point r f := snd (nth (row_place r) (indices f) (O, 0%N)).

(** The other indices of a factor, if it is that symbol. *)
Definition as_row r f :=
  let before := firstn (row_place r) (indices f) in
  let after := skipn (S (row_place r)) (indices f) in
  if factor_eqb f (row_factor r before (row_point r f) after) && (length before =? row_place r)%nat
  then Some (before, after) else None.

Fixpoint chosen_twice r fs :=
  match fs with
  | [] => []
  | f :: others =>
    match as_row r f with
    | None => f :: chosen_twice r others
    | Some (before, after) =>
      match extract (fun g => factor_eqb g (row_factor r before (row_point r g) after)) others with
      | Some (g, rest) => f :: delta_factor (row_sort r) (row_point r f) (row_point r g) :: rest
      | None => f :: chosen_twice r others
      end
    end
  end.

Definition merge_rows r (m : monomial) := contract (fst m, chosen_twice r (snd m)).

Definition sum_lone_row r (i : index) (m : monomial) : monomial :=
  match extract (fun f => occurs i [f]) (snd m), extract (index_eqb i) (fst m) with
  | Some (f, others), Some (_, summed) =>
    match as_row r f with
    | Some (before, after) =>
      if index_eqb i (row_sort r, row_point r f) &&
        negb (occurs i others || existsb (fun j => index_eqb j i) (before ++ after))
      then (summed, others) else m
    | None => m
    end
  | _, _ => m
  end.

Definition sum_lone_rows r (m : monomial) := fold_right (sum_lone_row r) m (fst m).

Definition simplify_rows signs rows (m : monomial) :=
  let is_binary f := is_draw f || existsb (fun r => if as_row r f then true else false) rows in
  let n := length (filter is_binary (snd m)) in
  let merged := Nat.iter n (fun m => merge_draws (fold_right merge_rows m rows)) (contract m) in
  simplify signs
    (Nat.iter n (fun m => sum_lone_draws (fold_right sum_lone_rows m rows)) (cancel signs merged)).

Definition normal_form_rows signs rows e :=
  fold_right (fun t : term => add_term (fst t, simplify_rows signs rows (snd t))) [] (expand e).

Definition check_rows signs rows k e :=
  well_formed e &&
  sign_implies
    (fold_right (fun t => sign_add (term_sign signs t)) Zero (normal_form_rows signs rows e)) k.

Section Soundness.
Variables (sets : nat -> Finite) (draws : element sets -> element sets -> element sets).
Variable symbols : list (symbol sets).
Notation of_factor := (factor_value sets draws symbols).
Notation of_product := (product_value sets draws symbols).
Notation of_monomial := (monomial_value sets draws symbols).

(** For all lists of a length. For a numeral, this computes to one quantifier for each item. *)
Fixpoint for_lists n (P : list (element sets) -> Prop) : Prop :=
  match n with
  | O => P []
  | S n => forall u, for_lists n (fun l => P (u :: l))
  end.

Lemma for_lists_spec l : forall P, for_lists (length l) P -> P l.
Proof. induction l; simpl; auto. intros P H; apply (IHl (fun l => P (a :: l))), H. Qed.

Definition is_one_hot r : Prop :=
  for_lists (row_place r) (fun before => forall after, exists p, forall x,
    head_value sets draws symbols (Symbol (row_symbol r))
      (before ++ tagged sets (row_sort r) x :: after) = kronecker (sets (row_sort r)) p x).

Definition are_one_hot := fold_right (fun r P => is_one_hot r /\ P) True.

Lemma as_row_sound r f before after :
  is_one_hot r -> as_row r f = Some (before, after) ->
  f = row_factor r before (row_point r f) after /\
  forall v, exists p, forall w x,
    map (value_of sets w) (before ++ after) = map (value_of sets v) (before ++ after) ->
    of_factor (row_factor r before x after) w =
    kronecker (sets (row_sort r)) p (get sets (row_sort r) (w (row_sort r, x))).
Proof.
  unfold as_row, is_one_hot. generalize (firstn (row_place r) (indices f)) as b.
  generalize (skipn (S (row_place r)) (indices f)) as a. intros a b H.
  destruct (_ && _) eqn:E; [|easy]. intros [= -> ->]. apply andb_true_iff in E as [E L].
  apply factor_eqb_eq in E. apply Nat.eqb_eq in L. split; auto. intro v.
  rewrite <- L, <- (map_length (value_of sets v)) in H. apply for_lists_spec in H.
  destruct (H (map (value_of sets v) after)) as [p P]. exists p; intros w x W.
  rewrite <- P. unfold factor_value; cbn [row_factor is_inverted head_of indices].
  rewrite map_app; cbn [map]. f_equal. f_equal; [|f_equal];
    apply map_ext_in; intros; apply (ext_in_map W), in_or_app; auto.
Qed.

Lemma merge_rows_sound r m : is_one_hot r -> of_monomial (merge_rows r m) = of_monomial m.
Proof.
  intro H; unfold merge_rows; rewrite contract_sound. apply sums_ext; intro v; cbn [snd].
  induction (snd m) as [|f others IH]; auto. cbn [chosen_twice].
  destruct (as_row r f) as [[before after]|] eqn:A;
    [destruct (extract _ others) as [[g rest]|] eqn:E|]; cbn [product_value]; try now rewrite IH.
  apply (as_row_sound _ _ _ _ H) in A as [F A]. destruct (A v) as [p P].
  apply extract_spec in E as [G Q]. apply factor_eqb_eq in G.
  rewrite (product_perm _ _ _ _ _ v Q); cbn [product_value].
  revert F G; generalize (row_point r f) (row_point r g); intros x y -> ->.
  rewrite !P, delta_value by auto.
  destruct (kronecker_def _ p (get sets (row_sort r) (v (row_sort r, x)))) as [[-> _]|[_ ->]]; lra.
Qed.

Lemma sum_lone_rows_sound r m : is_one_hot r -> of_monomial (sum_lone_rows r m) = of_monomial m.
Proof.
  intro H; unfold sum_lone_rows. induction (fst m) as [|i l IH]; auto. cbn [fold_right].
  rewrite <- IH. generalize (fold_right (sum_lone_row r) m l); clear - H; intros [bs fs].
  unfold sum_lone_row; cbn [fst snd]. destruct (extract _ fs) as [[f others]|] eqn:X; auto.
  destruct (extract _ bs) as [[j summed]|] eqn:B; auto.
  destruct (as_row r f) as [[before after]|] eqn:A; auto. destruct (_ && _) eqn:C; auto.
  apply extract_spec in X as [_ X]. apply extract_spec in B as [E B].
  apply (as_row_sound _ _ _ _ H) in A as [F A].
  rewrite andb_true_iff, negb_true_iff, orb_false_iff in C. destruct C as [C [O G]].
  apply index_eqb_eq in E, C. revert F C; generalize (row_point r f); intros x -> ->. subst j.
  unfold monomial_value; cbn [fst snd]. rewrite (sums_perm _ _ _ B). cbn [sums].
  apply sums_ext; intro v. unfold sum_over; cbn [fst]. destruct (A v) as [p P].
  rewrite <- (sum_kronecker _ p (fun _ => of_product others v)). apply sum_ext; intro y.
  rewrite (product_perm _ _ _ _ _ _ X); cbn [product_value].
  rewrite P, (product_ignores _ _ _ _ _ O).
  - unfold update. now rewrite index_eqb_refl, get_tagged.
  - clear - G. induction (before ++ after); auto. apply orb_false_iff in G as [G K]. cbn [map].
    rewrite IHl by auto. unfold value_of, update. now rewrite G.
Qed.

Lemma each_row_sound (f : row -> monomial -> monomial) rows m :
  (forall r m, is_one_hot r -> of_monomial (f r m) = of_monomial m) -> are_one_hot rows ->
  of_monomial (fold_right f m rows) = of_monomial m.
Proof. intro H; induction rows; simpl; auto. intros []; rewrite H; auto. Qed.

Lemma simplify_rows_sound rows m :
  are_one_hot rows ->
  of_monomial (simplify_rows (map (sign_of sets) symbols) rows m) = of_monomial m.
Proof.
  intro H; unfold simplify_rows.
  rewrite simplify_sound, iter_sound, cancel_sound, iter_sound, contract_sound; auto; intro.
  - rewrite merge_draws_sound. apply each_row_sound; auto using merge_rows_sound.
  - rewrite sum_lone_draws_sound. apply each_row_sound; auto using sum_lone_rows_sound.
Qed.

(** What exported proofs use. *)
Theorem by_normal_form_rows v s k e rows :
  are_one_hot rows -> map (sign_of sets) symbols = s -> check_rows s rows k e = true ->
  has_sign k (evaluate sets draws symbols e v).
Proof.
  intros H <-. unfold check_rows; rewrite andb_true_iff; intros [W K]. apply (weaken _ _ K).
  clear K. set (terms := normal_form_rows _ rows e).
  replace (evaluate _ _ _ e v) with (sum_list terms (term_value sets draws symbols v)).
  - induction terms as [|a]; cbn [fold_right sum_list]. reflexivity.
    apply signed_add; auto. apply signed_mul. destruct (fst a) as [[] d]; unfold Q2R; simpl; auto.
    lra. apply Rdiv_lt_0_compat; now apply IZR_lt. apply sums_sign; intro w.
    generalize (product_sign_sound sets draws symbols w (snd (snd a))).
    now destruct (product_sign _ _).
  - rewrite expand_sound by auto. unfold terms, normal_form_rows. clear terms.
    induction (expand e); cbn [fold_right sum_list]; auto. rewrite add_term_sound, IHl.
    unfold term_value; cbn [fst snd]. now rewrite simplify_rows_sound.
Qed.

End Soundness.
