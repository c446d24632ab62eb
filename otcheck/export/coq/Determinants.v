(** The laws of the determinant and of the inverse. They rest on one fact: an alternating function
    of a full list of columns is a multiple of their parity. *)

From Coq Require Import Classical Permutation.
From OTCheck Require Export Matrices.
From OTCheck Require Import Decompositions.

Module Leibniz.
Section Laws.
Context {I : Finite}.
Implicit Types (A B Q : I -> I -> R) (F G : list I -> R) (js ks : list I) (d u v : I -> R).

(** * Alternating functions *)

Definition alternating F := forall js a b ks, F (js ++ a :: b :: ks) = - F (js ++ b :: a :: ks).

Lemma alternating_head {F} (H : alternating F) a b ks : F (a :: b :: ks) = - F (b :: a :: ks).
Proof. apply (H []). Qed.

Lemma alternating_tail {F} (H : alternating F) k : alternating (fun ks => F (k :: ks)).
Proof. intro js; apply (H (k :: js)). Qed.

Lemma alternating_repeated k ks : In k ks -> forall F, alternating F -> F (k :: ks) = 0.
Proof.
  induction ks as [|a ks IH]; intros [] F A; generalize (alternating_head A k a ks).
  - subst; lra.
  - rewrite (IH H _ (alternating_tail A a)); lra.
Qed.

Lemma alternating_distinct ks : ~ NoDup ks -> forall F, alternating F -> F ks = 0.
Proof.
  induction ks as [|k ks IH]; intros N F A; [destruct N; constructor|].
  destruct (classic (In k ks)); [now apply alternating_repeated|].
  apply (fun H => IH H _ (alternating_tail A k)). contradict N; now constructor.
Qed.

Lemma alternating_permuted js ks :
  Permutation js ks -> exists e, forall F, alternating F -> F js = e * F ks.
Proof.
  induction 1 as [|k js ks _ [e E]|a b ks|js ks ls _ [e E] _ [f H]].
  - exists 1; intros; lra.
  - exists e; intros F A. apply (E _ (alternating_tail A k)).
  - exists (-1); intros F A. rewrite (alternating_head A); lra.
  - exists (e * f); intros F A. rewrite E, H by auto; lra.
Qed.

Lemma parity_alternating (order : list I) : alternating (parity order).
Proof.
  intros js a b ks. induction js as [|j js IH]; simpl.
  - replace (precedence order a b) with (- precedence order b a); [ring|].
    induction order as [|x order IH]; simpl; [|rewrite <- IH]; ring.
  - rewrite IH, Ropp_mult_distr_r. f_equal. clear. induction js; simpl; [ring|congruence].
Qed.

Lemma kronecker_other (x : I) ks k : ~ In x ks -> In k ks -> kronecker I x k = 0.
Proof. destruct (kronecker_def I x k) as [[-> _]|[]]; easy. Qed.

Lemma parity_in_order ks : NoDup ks -> parity ks ks = 1.
Proof.
  induction 1 as [|x ks N _ IH]; auto. cbn [parity].
  rewrite (product_list_ext _ ks _ (fun _ => 1)), product_list_1, Rmult_1_l, <- IH; auto.
  - clear IH. generalize ks at 1 3; intro order. induction ks as [|k ks IH]; auto.
    cbn [parity]. rewrite IH by (contradict N; now right). f_equal.
    apply product_list_ext; intros j J. simpl.
    rewrite !(kronecker_other x (k :: ks)) by (simpl; auto). ring.
  - intros k K. simpl. rewrite kronecker_refl, (kronecker_other x ks k) by auto. ring.
Qed.

Lemma alternating_multiple F ks : alternating F -> length ks = length (elements I) ->
  F ks = F (elements I) * parity (elements I) ks.
Proof.
  intros A L. destruct (classic (NoDup ks)) as [N|N].
  - destruct (alternating_permuted ks (elements I)) as [e E].
    { apply NoDup_Permutation_bis; [auto|now rewrite L|intros k _; apply all_listed]. }
    rewrite (E F A), (E _ (parity_alternating _)), parity_in_order by apply listed_once. ring.
  - rewrite (alternating_distinct ks N F A), (alternating_distinct ks N _ (parity_alternating _)).
    ring.
Qed.

(** * Expansions *)

Lemma expansion_ext A js : forall F G,
  (forall ks, length ks = length js -> F ks = G ks) -> expansion A js F = expansion A js G.
Proof.
  induction js; simpl; intros F G H; auto.
  apply sum_ext; intro; f_equal. apply IHjs; intros; apply H; simpl; auto.
Qed.

Lemma expansion_scale A c js :
  forall F, expansion A js (fun ks => c * F ks) = c * expansion A js F.
Proof.
  induction js; simpl; intro; auto. rewrite <- sum_scale_l. apply sum_ext; intro.
  rewrite IHjs; ring.
Qed.

Lemma sums_commute u v (f : I -> I -> R) :
  Σ (j : I), u j * (Σ (k : I), v k * f j k) = Σ (k : I), v k * (Σ (j : I), u j * f j k).
Proof.
  rewrite (sum_ext _ _ (fun j => Σ (k : I), u j * (v k * f j k))), sum_swap.
  - apply sum_ext; intro. rewrite <- sum_scale_l. apply sum_ext; intro; ring.
  - intro; now rewrite sum_scale_l.
Qed.

Lemma expansion_sum A v js : forall H : I -> list I -> R,
  expansion A js (fun ks => Σ (k : I), v k * H k ks) = Σ (k : I), v k * expansion A js (H k).
Proof.
  induction js; simpl; intro; auto. rewrite sums_commute. apply sum_ext; intro. now rewrite IHjs.
Qed.

Lemma sum_opposite v (f g : I -> R) :
  (forall k, f k = - g k) -> Σ (k : I), v k * f k = - (Σ (k : I), v k * g k).
Proof.
  intro H. transitivity (-1 * (Σ (k : I), v k * g k)); [|ring].
  rewrite <- sum_scale_l. apply sum_ext; intro. rewrite H; ring.
Qed.

Lemma expansion_alternating A F : alternating F -> alternating (fun js => expansion A js F).
Proof.
  intros H js a b ks. revert F H. induction js; intros F H; simpl.
  - rewrite sums_commute. apply sum_opposite; intro j. apply sum_opposite; intro k.
    rewrite (expansion_ext A ks _ (fun ls => -1 * F (j :: k :: ls))), expansion_scale; [ring|].
    intros. rewrite (alternating_head H); ring.
  - apply sum_opposite; intro k. apply IHjs, (alternating_tail H).
Qed.

Lemma expansion_matmul A B js : forall F,
  expansion (matmul A B) js F = expansion A js (fun ks => expansion B ks F).
Proof.
  induction js as [|j js IH]; simpl; intro; auto.
  etransitivity; [apply (dot_sum_l (A j) B)|]. apply sum_ext; intro k.
  rewrite expansion_sum. f_equal. apply sum_ext; intro. now rewrite IH.
Qed.

Theorem det_matmul A B : det (matmul A B) = det A * det B.
Proof.
  unfold det. rewrite expansion_matmul, Rmult_comm, <- expansion_scale.
  apply expansion_ext; intros ks L.
  apply (alternating_multiple _ ks (expansion_alternating B _ (parity_alternating _)) L).
Qed.

Definition diagonal d (i j : I) := kronecker I i j * d i.

Theorem det_of_diagonal d : det (diagonal d) = product I d.
Proof.
  assert (H : forall js F, expansion (diagonal d) js F = product_list js d * F js).
  { induction js as [|j js IH]; simpl; intro; [ring|]. rewrite (sum_single _ j).
    - rewrite IH. unfold diagonal. rewrite kronecker_refl; ring.
    - intros k D. unfold diagonal.
      destruct (kronecker_def I j k) as [[]|[_ ->]]; [congruence|ring]. }
  unfold det, product. rewrite H, parity_in_order by apply listed_once. ring.
Qed.

Lemma diagonal_1 : diagonal (fun _ => 1) = kronecker I.
Proof. do 2 (apply array_ext; intro). apply Rmult_1_r. Qed.

Lemma det_identity : det (kronecker I) = 1.
Proof. rewrite <- diagonal_1, det_of_diagonal. now apply product_list_1. Qed.

(** * The transpose is the adjoint, for the inner product of functions of [n] columns *)

Fixpoint pairing n F G : R :=
  match n with
  | O => F [] * G []
  | S n => Σ (k : I), pairing n (fun ks => F (k :: ks)) (fun ks => G (k :: ks))
  end.

Lemma pairing_comm n : forall F G, pairing n F G = pairing n G F.
Proof. induction n; simpl; intros; [ring|apply sum_ext; auto]. Qed.

Lemma pairing_sum v n : forall F (H : I -> list I -> R),
  pairing n F (fun ks => Σ (k : I), v k * H k ks) = Σ (k : I), v k * pairing n F (H k).
Proof.
  induction n; simpl; intros.
  - rewrite <- sum_scale_l. apply sum_ext; intro; ring.
  - erewrite sum_ext, sum_swap by (intro; apply IHn). apply sum_ext; intro; apply sum_scale_l.
Qed.

Lemma pairing_adjoint A n : forall F G,
  pairing n F (fun js => expansion A js G) = pairing n G (fun ks => expansion (transposed A) ks F).
Proof.
  induction n; simpl; intros; [ring|].
  erewrite sum_ext, sum_swap by (intro; apply pairing_sum). apply sum_ext; intro k.
  rewrite pairing_sum. apply sum_ext; intro. now rewrite IHn.
Qed.

Lemma pairing_multiple c n : forall F G,
  (forall ks, length ks = n -> G ks = c * F ks) -> pairing n F G = c * pairing n F F.
Proof.
  induction n; simpl; intros F G H; [rewrite H; auto; ring|].
  rewrite <- sum_scale_l. apply sum_ext; intro. apply IHn; intros; apply H; simpl; auto.
Qed.

Lemma pairing_nonneg n : forall F, 0 <= pairing n F F.
Proof. induction n; simpl; intro; [apply Rle_0_sqr|apply sum_nonneg; auto]. Qed.

Lemma square_le_pairing ks : forall F, F ks * F ks <= pairing (length ks) F F.
Proof.
  induction ks as [|k ks IH]; simpl; intro; [lra|].
  eapply Rle_trans; [|apply (term_le_sum I _ k); intro; apply pairing_nonneg].
  apply (IH (fun ks => F (k :: ks))).
Qed.

Theorem det_transposed A : det (transposed A) = det A.
Proof.
  set (P := parity (elements I)). set (n := length (elements I)).
  assert (H : forall B, pairing n P (fun js => expansion B js P) = det B * pairing n P P).
  { intro; apply pairing_multiple; intros ks L.
    apply (alternating_multiple _ ks (expansion_alternating B _ (parity_alternating _)) L). }
  apply (Rmult_eq_reg_r (pairing n P P)); [rewrite <- !H; symmetry; apply pairing_adjoint|].
  generalize (square_le_pairing (elements I) P). unfold P at 1 2.
  rewrite parity_in_order by apply listed_once. fold n; lra.
Qed.

(** * Updates of rank one *)

Section Update.
Variables u v : I -> R.
Let M i j := kronecker I i j + u i * v j.
Let contracted F ks := Σ (k : I), v k * F (k :: ks).

Lemma expansion_update_step j js F :
  expansion M (j :: js) F =
  expansion M js (fun ks => F (j :: ks)) + u j * expansion M js (contracted F).
Proof.
  unfold contracted. rewrite expansion_sum. simpl.
  etransitivity; [apply (dot_along_l (kronecker I j) (u j) v)|]. now rewrite dot_kronecker.
Qed.

Lemma contracted_tail F j ks :
  alternating F -> contracted (fun ls => F (j :: ls)) ks = - contracted F (j :: ks).
Proof. intro H. apply sum_opposite; intro; apply (alternating_head H). Qed.

Lemma expansion_unchanged js : forall F,
  alternating F -> (forall ks, contracted F ks = 0) -> expansion M js F = F js.
Proof.
  induction js as [|j js IH]; intros F H Z; auto.
  rewrite expansion_update_step, (IH _ (alternating_tail H j)).
  - rewrite (expansion_ext M js _ (fun ks => 0 * F ks)), expansion_scale;
      [|intros; rewrite Z]; ring.
  - intro. rewrite contracted_tail, Z by auto; ring.
Qed.

Lemma expansion_contracted F js : alternating F -> expansion M js (contracted F) = contracted F js.
Proof.
  intro H. apply expansion_unchanged.
  - intros ls a b ks. apply sum_opposite; intro k. apply (H (k :: ls)).
  - intro ks. enough (contracted (contracted F) ks = - contracted (contracted F) ks) by lra.
    unfold contracted. rewrite sums_commute at 1. do 2 (apply sum_opposite; intro).
    apply (alternating_head H).
Qed.

Lemma expansion_update js : forall F,
  alternating F -> (forall k ks, ~ In k js -> F (k :: ks) = 0) ->
  expansion M js F = (1 + sum_list js (fun k => u k * v k)) * F js.
Proof.
  induction js as [|j js IH]; intros F H Z; [simpl; ring|].
  rewrite expansion_update_step, expansion_contracted, (IH _ (alternating_tail H j)); auto.
  - unfold contracted. rewrite (sum_single _ j); [simpl; ring|]. intros k D.
    destruct (classic (In k js)) as [K|K];
      [rewrite (alternating_repeated k js K F H)|rewrite Z by (intros []; auto)]; ring.
  - intros k ks K. destruct (classic (j = k)) as [->|].
    + apply alternating_repeated; simpl; auto.
    + rewrite (alternating_head H), Z by (intros []; auto). ring.
Qed.

Theorem det_update : det M = 1 + Σ (k : I), u k * v k.
Proof.
  unfold det. rewrite expansion_update, parity_in_order, sum_def;
    auto using listed_once, parity_alternating; [ring|].
  intros k ks []; apply all_listed.
Qed.

End Update.

(** * Inverses *)

Lemma matrix_ext A B : (forall i j, A i j = B i j) -> A = B.
Proof. intro; do 2 (apply array_ext; intro); auto. Qed.

Lemma matmul_assoc A B Q : matmul (matmul A B) Q = matmul A (matmul B Q).
Proof. apply matrix_ext; intros i j. apply (dot_sum_l (A i) B). Qed.

Lemma matmul_1_l A : matmul (kronecker I) A = A.
Proof. apply matrix_ext; intros i j. apply (sum_kronecker I i (fun k => A k j)). Qed.

Lemma matmul_1_r A : matmul A (kronecker I) = A.
Proof.
  apply matrix_ext; intros i j. rewrite <- (sum_kronecker I j (A i)). apply sum_ext; intro.
  rewrite kronecker_sym; ring.
Qed.

Lemma matmul_diagonal d A : matmul (diagonal d) A = fun i j => d i * A i j.
Proof.
  apply matrix_ext; intros i j. rewrite <- (sum_kronecker I i (fun k => d i * A k j)).
  apply sum_ext; intro; apply Rmult_assoc.
Qed.

Lemma composed_as_matmul A d B : composed A d B = matmul A (matmul (diagonal d) (transposed B)).
Proof. now rewrite matmul_diagonal. Qed.

Lemma det_of_inverses A B : matmul B A = kronecker I -> det B * det A = 1.
Proof. intro H. now rewrite <- det_matmul, H, det_identity. Qed.

Theorem det_symmetric A : symmetric A -> det A = product I (eigenvalues A).
Proof.
  intro S. destruct (eigen_spec A) as (O & _ & E). rewrite (matrix_ext _ _ (E S)) at 1.
  rewrite composed_as_matmul, !det_matmul, det_of_diagonal.
  rewrite <- Rmult_1_r, <- (det_of_inverses (eigenvectors A) (transposed _) (matrix_ext _ _ O)).
  ring.
Qed.

Definition invertible A := exists B, matmul B A = kronecker I.

Lemma invertible_matmul A B : invertible A -> invertible B -> invertible (matmul A B).
Proof.
  intros [X HX] [Y HY]. exists (matmul Y X).
  now rewrite matmul_assoc, <- (matmul_assoc X), HX, matmul_1_l.
Qed.

Lemma invertible_orthogonal Q : orthogonal Q -> invertible Q.
Proof. intro O. exists (transposed Q). apply matrix_ext, O. Qed.

Theorem inv_left A : det A <> 0 -> matmul (inv A) A = kronecker I.
Proof.
  intro N. apply (some_such_spec _ (fun X => matmul X A = kronecker I)). change (invertible A).
  destruct (svd_spec A) as (U & V & _ & _ & E). apply matrix_ext in E.
  rewrite E, composed_as_matmul in N |- *. rewrite !det_matmul, det_of_diagonal in N.
  repeat apply invertible_matmul; auto using invertible_orthogonal, orthogonal_transposed.
  exists (diagonal (fun k => / singular_values A k)). rewrite matmul_diagonal.
  apply matrix_ext; intros i j. unfold diagonal. field. contradict N.
  unfold product. rewrite (product_list_0 _ _ _ i (all_listed I i) N); ring.
Qed.

Theorem inverses_commute A B : matmul B A = kronecker I -> matmul A B = kronecker I.
Proof.
  intro H. assert (N : det B <> 0) by (generalize (det_of_inverses A B H); nra).
  replace A with (inv B); [now apply inv_left|].
  now rewrite <- (matmul_1_r (inv B)), <- H, <- matmul_assoc, inv_left, matmul_1_l.
Qed.

Theorem inv_unique A B : matmul B A = kronecker I -> inv A = B.
Proof.
  intro H. assert (N : det A <> 0) by (generalize (det_of_inverses A B H); nra).
  now rewrite <- (matmul_1_r (inv A)), <- (inverses_commute A B H), <- matmul_assoc, inv_left,
    matmul_1_l.
Qed.

End Laws.
End Leibniz.
Import Leibniz.

(** * Facts and rules *)

Section Facts.
Context {I : Finite} (A : I -> I -> R).

Lemma matrix_by_signs (X Y : I -> I -> R) : (forall i j, has_sign Zero (X i j - Y i j)) -> X = Y.
Proof. intro H. apply matrix_ext; intros. apply equal_of_zero, H. Qed.

Lemma det_eigenvalues : symmetric A -> has_sign Zero (det A - product I (eigenvalues A)).
Proof. intro; now apply (sign_of_comparison Zero), det_symmetric. Qed.

Lemma det_as_exponential : definite A -> det A = exp (Σ (k : I), ln (eigenvalues A k)).
Proof.
  intros [S P]. rewrite det_symmetric, sum_def by auto. unfold product.
  induction (elements I) as [|k ks IH]; simpl; [now rewrite exp_0|].
  now rewrite exp_plus, exp_ln, IH.
Qed.

Lemma det_positive : definite A -> has_sign Positive (det A).
Proof. intro. rewrite det_as_exponential by auto. apply exp_pos. Qed.

Lemma det_logarithm : definite A -> has_sign Zero (ln (det A) - Σ (k : I), ln (eigenvalues A k)).
Proof. intro. rewrite det_as_exponential, ln_exp by auto. apply by_definition. Qed.

Lemma det_transpose : has_sign Zero (det A - det (transposed A)).
Proof. rewrite det_transposed. apply by_definition. Qed.

Lemma det_diagonal :
  (forall i j, has_sign Zero (A i j - kronecker I i j * A i i)) ->
  has_sign Zero (det A - product I (fun i => A i i)).
Proof.
  intro H. rewrite <- det_of_diagonal, <- (matrix_by_signs A (diagonal (fun i => A i i)) H).
  apply by_definition.
Qed.

Lemma rule_det_product (X Y : I -> I -> R) :
  (forall i j, has_sign Zero (A i j - matmul X Y i j)) -> has_sign Zero (det A - det X * det Y).
Proof. intro H. rewrite (matrix_by_signs _ _ H), det_matmul. apply by_definition. Qed.

Lemma rule_det_update (u v : I -> R) :
  (forall i j, has_sign Zero (A i j - (kronecker I i j + u i * v j))) ->
  has_sign Zero (det A - (1 + Σ (k : I), u k * v k)).
Proof. intro H. rewrite (matrix_by_signs _ _ H), det_update. apply by_definition. Qed.

Lemma inv_on_left :
  has_sign NonZero (det A) -> forall i j, has_sign Zero (matmul (inv A) A i j - kronecker I i j).
Proof. intros N i j. rewrite inv_left by auto. apply by_definition. Qed.

Lemma inv_on_right :
  has_sign NonZero (det A) -> forall i j, has_sign Zero (matmul A (inv A) i j - kronecker I i j).
Proof. intros N i j. rewrite (inverses_commute _ _ (inv_left A N)). apply by_definition. Qed.

Lemma inv_regular :
  (forall i j, has_sign Zero (matmul (inv A) A i j - kronecker I i j)) -> has_sign NonZero (det A).
Proof. intro H. generalize (det_of_inverses _ _ (matrix_by_signs _ _ H)). simpl; nra. Qed.

Lemma rule_inverts (B : I -> I -> R) :
  (forall i j, has_sign Zero (matmul B A i j - kronecker I i j)) ->
  forall i j, has_sign Zero (inv A i j - B i j).
Proof. intros H i j. rewrite (inv_unique _ _ (matrix_by_signs _ _ H)). apply by_definition. Qed.

End Facts.
