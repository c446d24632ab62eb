(** Laws of independent draws, and Rademacher complexity. A sample is a function from its draws to
    the points, so each order of the draws is a sample of its own. *)

From OTCheck Require Export Tuples Extremes.

(** * Definitions *)

(** The probability of the tuple [s], if the draws are independent and the draw [t] has the law
    [q t]. *)
Definition product_law {m n : Finite} (q : m -> n -> R) (s : tuples m n) : R :=
  product m (fun t => positive_part (q t (s t))).

(** The law of a sample of [m] independent draws from [p]. *)
Definition sample_law (m : Finite) {n : Finite} (p : n -> R) : tuples m n -> R :=
  product_law (fun _ : m => p).

Definition probability {I : Finite} (law : I -> R) (event : I -> Prop) : R :=
  Σ (i : I), law i * indicator (event i).

(** The set of the two signs. *)
Definition signs : Finite.
Proof.
  refine (Build_Finite bool true [true; false] (sum_list [true; false])
    (sum_list [true; false] (fun _ => 1)) (fun a b => if Bool.eqb a b then 1 else 0) _ _ _ _ _);
    auto.
  intros []; simpl; auto. intros [] []; simpl; auto; right; easy. intros []; simpl; lra.
Defined.

Definition sign_value (b : signs) := if b then 1 else -1.

(** The mean over fair signs of the largest correlation with a row of the table. *)
Definition rademacher {k m : Finite} (table : k -> m -> R) : R :=
  (Σ (s : tuples m signs),
     product_law (fun (_ : m) (_ : signs) => 1 / 2) s *
     (Max (h : k), Σ (t : m), sign_value (s t) * table h t)) / card m.

(** Its mean over the samples of [m] draws from [p]. *)
Definition expected_rademacher (m : Finite) {k n : Finite} (p : n -> R) (table : k -> n -> R) : R :=
  Σ (s : tuples m n), sample_law m p s * rademacher (fun h t => table h (s t)).

(** The largest excess risk of a hypothesis that minimises the empirical risk. *)
Definition worst_excess_risk {k : Finite} (empirical risk : k -> R) : R :=
  Max (h : k), indicator (empirical h <= minimum empirical) * (risk h - minimum risk).

(** * Facts *)

Lemma sign_two : has_sign Zero (card signs - 2).
Proof. simpl; lra. Qed.

Lemma sign_balanced : has_sign Zero (sum signs sign_value).
Proof. simpl; lra. Qed.

Lemma sign_unit i : has_sign Zero (sign_value i * sign_value i - 1).
Proof. destruct i; simpl; lra. Qed.

Lemma sign_at_most_1 i : has_sign NonNegative (1 - sign_value i).
Proof. destruct i; simpl; lra. Qed.

Lemma sign_at_least_minus_1 i : has_sign NonNegative (1 + sign_value i).
Proof. destruct i; simpl; lra. Qed.

Lemma sign_same i j : has_sign Zero (1 + sign_value i * sign_value j - kronecker signs i j * 2).
Proof. destruct i, j; simpl; lra. Qed.

Section Laws.
Context {m n : Finite}.
Implicit Types q e : m -> n -> R.

Definition are_laws (q : m -> n -> R) :=
  (forall t x, has_sign NonNegative (q t x)) /\ forall t, has_sign Zero (sum n (q t) - 1).

Lemma product_law_sign q s : has_sign NonNegative (product_law q s).
Proof.
  unfold product_law, product; induction (elements m); simpl in *. lra. apply Rmult_le_pos; auto.
  apply positive_part_sign.
Qed.

Lemma product_law_is q s :
  (forall t x, has_sign NonNegative (q t x)) -> product_law q s = product m (fun t => q t (s t)).
Proof. intro H; apply product_list_ext; intros; now apply positive_part_all. Qed.

Lemma law_mass q : are_laws q -> has_sign Zero (sum (tuples m n) (product_law q) - 1).
Proof.
  intros [A B]. apply (sign_of_comparison Zero).
  rewrite (sum_ext (tuples m n) _ _ (fun s => product_law_is q s A)). simpl. unfold tuples_sum.
  rewrite (distribute m n q). apply product_list_1; intro; now apply equal_of_zero.
Qed.

(** The same laws, but that the draw [t] is certainly [x]. *)
Definition with_row (q : m -> n -> R) t x u y :=
  q u y + kronecker m t u * (kronecker n x y - q u y).

Lemma with_row_is q t x u y :
  with_row q t x u y = if same_element m t u then kronecker n x y else q u y.
Proof.
  unfold with_row.
  destruct (same_element m t u), (kronecker_def m t u) as [[? ->]|[? ->]]; try easy; lra.
Qed.

Lemma with_row_laws q t x : are_laws q -> are_laws (with_row q t x).
Proof.
  intros [A B]; split; intro u; [intro y;
    rewrite with_row_is|rewrite (sum_ext _ _ _ (with_row_is q t x u))];
    destruct (same_element m t u); auto.
  apply kronecker_nonneg. apply (sign_of_comparison Zero), kronecker_mass.
Qed.

Lemma product_one t c : product m (fun u => if same_element m t u then c else 1) = c.
Proof.
  unfold product. generalize (all_listed m t).
  induction (listed_once m) as [|a l N _ IH]; simpl; intros []; destruct (same_element m t a);
    subst; try easy.
  rewrite (product_list_ext _ _ _ (fun _ => 1)), product_list_1; auto. lra.
  intros u ?; destruct (same_element m t u); congruence. rewrite IH; auto; lra.
Qed.

Lemma law_factor q (s : tuples m n) t x :
  are_laws q ->
  has_sign Zero (product_law q s * kronecker n (s t) x - q t x * product_law (with_row q t x) s).
Proof.
  intro L. apply (sign_of_comparison Zero); simpl.
  rewrite !product_law_is by (apply L || now apply with_row_laws).
  rewrite <- (product_one t (kronecker n (s t) x)), <- (product_one t (q t x)).
  unfold product; rewrite <- !product_list_mul. apply product_list_ext; intros u _.
  rewrite with_row_is. destruct (same_element m t u); [subst|lra]. rewrite (kronecker_sym n x).
  destruct (kronecker_def n (s u) x) as [[-> _]|[_ ->]]; lra.
Qed.

Lemma law_marginal q t x :
  are_laws q -> has_sign Zero ((Σ (s : tuples m n), product_law q s * kronecker n (s t) x) - q t x).
Proof.
  intro L.
  rewrite (sum_ext _ _ _ (fun s => equal_of_zero (law_factor q s t x L))), sum_scale_l,
    (equal_of_zero (law_mass _ (with_row_laws q t x L))).
  simpl; lra.
Qed.

Lemma change_draw (s : tuples m n) t x u y :
  kronecker n (change s t x u) y = with_row (fun u y => kronecker n (s u) y) t x u y.
Proof. rewrite with_row_is; unfold change; now destruct (same_element m t u). Qed.

(** If the draws are certainly those of [r], then a mean is the value at [r]. *)
Lemma mean_at_tuple e (r : tuples m n) :
  (forall t x, kronecker n (r t) x = e t x) ->
  forall g, g r = Σ (s : tuples m n), product_law e s * g s.
Proof.
  intros H g. rewrite <- (sum_kronecker (tuples m n) r g). apply sum_ext; intro s. f_equal.
  apply product_list_ext; intros. rewrite <- H, positive_part_all; auto. apply kronecker_nonneg.
Qed.

(** Laws whose entries are all 0 or 1 describe one tuple. *)
Lemma certain_tuple e (P : Prop) :
  are_laws e -> (forall t x, has_sign Zero (e t x * (1 - e t x))) ->
  (forall r : (tuples m n), (forall t x, kronecker n (r t) x = e t x) -> P) -> P.
Proof.
  intros [A B] C K. apply (K (fun t => argmax (e t))). intros t x. set (a := argmax (e t)).
  assert (S := equal_of_zero (B t)). simpl in A, C.
  assert (E : e t a = 1).
  { assert (sum n (e t) <= Σ (_ : n), e t a)
    by (apply sum_le; intro i; apply (comparison_of_sign NonNegative), maximum_bound).
    rewrite sum_const in H. specialize (C t a).
    assert (e t a <> 0) by nra. nra. }
  assert (Z : forall y, 0 <= e t y - kronecker n a y)
    by (intro y; specialize (A t y); destruct (kronecker_def n a y) as [[<- ->]|[_ ->]]; lra).
  generalize (term_le_sum n _ x Z) (Z x). rewrite sum_sub, kronecker_mass. lra.
Qed.

End Laws.

(** Moving each draw on its own, by the kernel [K], turns one product law into another. *)
Lemma rule_exchange {m n k : Finite} (p : m -> n -> R) (K : m -> n -> k -> R) (q : m -> k ->
  R) (r : tuples m k) : are_laws p -> (forall t x y, has_sign NonNegative (K t x y)) ->
  (forall t y, has_sign Zero ((Σ (x : n), p t x * K t x y) - q t y)) ->
  has_sign Zero ((Σ (s : tuples m n), product_law p s * product_law (fun t y => K t (s t) y) r) -
  product_law q r).
Proof.
  intros [A _] B C. apply (sign_of_comparison Zero).
  rewrite (sum_ext _ _ (fun s : tuples m n => product m (fun t => p t (s t) * K t (s t) (r t)))).
  simpl; unfold tuples_sum. rewrite (distribute m n (fun t x => p t x * K t x (r t))).
  apply product_list_ext; intros. rewrite <- (equal_of_zero (C _ _)), positive_part_all; auto.
  apply sum_nonneg; intro; apply Rmult_le_pos; [apply A|apply B].
  intro s; rewrite !product_law_is by auto. symmetry; apply product_list_mul.
Qed.

Strategy opaque [tuples signs product_law].
