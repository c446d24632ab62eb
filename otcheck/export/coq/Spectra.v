(** The facts about eigenvalues, singular values and the functions of a matrix. *)

From Coq Require Import Sorted.
From OTCheck Require Export Matrices.
From OTCheck Require Import Decompositions.

Lemma first_point (I : Finite) : point_at I 0 = hd (any I) (elements I).
Proof.
  rewrite <- point_at_index. f_equal. unfold index_of. destruct (elements I) as [|a l]; simpl; auto.
  now destruct (same_element I a a).
Qed.

Lemma last_point (I : Finite) : point_at I (card I - 1) = last (elements I) (any I).
Proof.
  rewrite <- point_at_index, card_length. f_equal. unfold index_of.
  destruct (exists_last (l := elements I)) as (l & z & E).
  { intro N. generalize (all_listed I (any I)). now rewrite N. }
  assert (N := listed_once I). rewrite E in *. apply NoDup_remove_2 in N.
  rewrite last_last, app_length, plus_INR. replace (index_in _ z) with (length l); [simpl; lra|].
  clear E. induction l as [|a l IH]; simpl in *; destruct (same_element I _ z); intuition.
Qed.

Section Facts.
Context {I : Finite}.
Implicit Types (A Q W : I -> I -> R) (l m x y : I -> R).

(** * Premises *)

Lemma symmetric_by_signs A : (forall i j, has_sign Zero (A i j - A j i)) -> symmetric A.
Proof. intros H i j. apply equal_of_zero, H. Qed.

Lemma positive_by_signs k A : symmetric A -> (forall i, has_sign k (eigenvalues A i)) ->
  symmetric A /\ forall i, has_sign k (eigenvalues A i).
Proof. auto. Qed.

(** * Bases *)

Lemma eigenvectors_orthogonal A : orthogonal (eigenvectors A).
Proof. apply eigen_spec. Qed.

Lemma left_vectors_orthogonal A : orthogonal (left_vectors A).
Proof. apply svd_spec. Qed.

Lemma right_vectors_orthogonal A : orthogonal (right_vectors A).
Proof. apply svd_spec. Qed.

Lemma orthogonal_both_ways Q : orthogonal Q <-> orthogonal Q /\ orthogonal (transposed Q).
Proof. generalize (orthogonal_transposed Q); tauto. Qed.

Lemma orthogonal_columns {Q} :
  orthogonal Q -> forall i j, has_sign Zero ((Σ (k : I), Q k i * Q k j) - kronecker I i j).
Proof. intros O i j. apply (sign_of_comparison Zero), O. Qed.

Lemma orthogonal_rows {Q} :
  orthogonal Q -> forall i j, has_sign Zero ((Σ (k : I), Q i k * Q j k) - kronecker I i j).
Proof. intro O. apply (orthogonal_columns (orthogonal_transposed Q O)). Qed.

(** * The ends of a spectrum *)

Lemma ascending_first l i : ascending l -> l (hd (any I) (elements I)) <= l i.
Proof.
  intro H. generalize (all_listed I i). destruct H as [|a rest _ F]; intros []; simpl.
  - subst; lra.
  - rewrite Forall_forall in F; auto.
Qed.

Lemma ascending_last l i : ascending l -> l i <= l (last (elements I) (any I)).
Proof.
  intro H. generalize (all_listed I i). revert i.
  induction H as [|a [|b rest] _ IH F]; intros i []; try (subst; simpl; lra); try easy.
  - subst. apply Rle_trans with (l b); [now inversion F|apply IH; now left].
  - now apply IH.
Qed.

Section Ends.
Context (A : I -> I -> R) {p : I}.

Lemma eigen_least : p = hd (any I) (elements I) ->
  forall i, has_sign NonNegative (eigenvalues A i - eigenvalues A p).
Proof.
  intros -> i.
  apply (sign_of_comparison NonNegative), (ascending_first (eigenvalues A)), eigen_spec.
Qed.

Lemma eigen_greatest : p = last (elements I) (any I) ->
  forall i, has_sign NonNegative (eigenvalues A p - eigenvalues A i).
Proof.
  intros -> i.
  apply (sign_of_comparison NonNegative), (ascending_last (eigenvalues A)), eigen_spec.
Qed.

Lemma svd_least : p = last (elements I) (any I) ->
  forall i, has_sign NonNegative (singular_values A i - singular_values A p).
Proof.
  intros -> i. destruct (svd_spec A) as (_ & _ & D & _).
  generalize (ascending_last _ i D); simpl; lra.
Qed.

Lemma svd_greatest : p = hd (any I) (elements I) ->
  forall i, has_sign NonNegative (singular_values A p - singular_values A i).
Proof.
  intros -> i. destruct (svd_spec A) as (_ & _ & D & _).
  generalize (ascending_first _ i D); simpl; lra.
Qed.

End Ends.

(** * Eigenvalues and singular values *)

(** The root of an eigenvalue where that is positive, and 1 elsewhere. *)
Definition positive_roots A (k : I) : R := If 0 < eigenvalues A k then eigenroots A k else 1.

Lemma eigenroots_sign A k : has_sign NonNegative (eigenroots A k).
Proof. apply sqrt_pos. Qed.

Lemma positive_roots_sign A k : has_sign Positive (positive_roots A k).
Proof. unfold positive_roots; by_truth. now apply sqrt_lt_R0. Qed.

Lemma singular_values_sign A k : has_sign NonNegative (singular_values A k).
Proof. apply svd_spec. Qed.

Lemma eigen_product A : symmetric A -> forall i j,
  has_sign Zero (A i j - composed (eigenvectors A) (eigenvalues A) (eigenvectors A) i j).
Proof. intros S i j. now apply (sign_of_comparison Zero), eigen_spec. Qed.

Lemma eigen_root A k :
  has_sign NonNegative (eigenvalues A k) -> has_sign Zero (eigenvalues A k - eigenroots A k ^ 2).
Proof. intro. unfold eigenroots. rewrite pow2_sqrt by auto. apply by_definition. Qed.

Lemma eigen_positive A k :
  has_sign Positive (eigenvalues A k) -> has_sign Zero (eigenroots A k - positive_roots A k).
Proof. unfold positive_roots; by_truth. Qed.

Lemma svd_product A i j :
  has_sign Zero (A i j - composed (left_vectors A) (singular_values A) (right_vectors A) i j).
Proof. apply (sign_of_comparison Zero), svd_spec. Qed.

(** * Quadratic forms *)

Lemma act_orthogonal Q x : orthogonal Q -> act (transposed Q) (act Q x) = x.
Proof.
  intro O. rewrite <- act_matmul. apply array_ext; intro i. rewrite <- (dot_kronecker i x).
  unfold act. f_equal. apply array_ext, O.
Qed.

Lemma dot_orthogonal Q x y : orthogonal Q -> dot (act Q x) (act Q y) = dot x y.
Proof. intro. now rewrite act_adjoint, act_orthogonal. Qed.

Lemma act_composed Q l x : act (composed Q l Q) x = act Q (fun k => l k * act (transposed Q) x k).
Proof.
  etransitivity; [apply (act_matmul Q (fun k => scaled (l k) (transposed Q k)))|].
  f_equal. apply array_ext; intro. apply dot_scaled_l.
Qed.

Lemma form_composed Q l x :
  dot x (act (composed Q l Q) x) = let y := act (transposed Q) x in Σ (k : I), y k * (l k * y k).
Proof. now rewrite act_composed, act_adjoint. Qed.

(** Each weight is the value of the form at a unit vector. *)
Lemma form_attains Q l k :
  orthogonal Q -> exists x, dot x x = 1 /\ dot x (act (composed Q l Q) x) = l k.
Proof.
  intro O. exists (act Q (kronecker I k)).
  rewrite form_composed, act_orthogonal, dot_orthogonal, dot_kronecker by auto. simpl.
  rewrite sum_kronecker, kronecker_refl. lra.
Qed.

Lemma form_between Q l x a b : orthogonal Q -> (forall k, a <= l k <= b) ->
  a * dot x x <= dot x (act (composed Q l Q) x) <= b * dot x x.
Proof.
  intros O H. rewrite form_composed, <- (dot_orthogonal _ x x (orthogonal_transposed Q O)).
  generalize (act (transposed Q) x); intro y. unfold dot. rewrite <- !sum_scale_l.
  split; apply sum_le; intro k; generalize (H k) (Rle_0_sqr (y k)); unfold Rsqr; nra.
Qed.

Lemma as_composed A :
  symmetric A -> A = composed (eigenvectors A) (eigenvalues A) (eigenvectors A).
Proof. intro. do 2 (apply array_ext; intro). now apply eigen_spec. Qed.

Lemma eigenvalue_attained A k :
  symmetric A -> exists x, dot x x = 1 /\ dot x (act A x) = eigenvalues A k.
Proof.
  intro S. generalize (form_attains _ (eigenvalues A) k (eigenvectors_orthogonal A)).
  now rewrite <- as_composed.
Qed.

Lemma rayleigh A x : symmetric A ->
  eigenvalues A (hd (any I) (elements I)) * dot x x <= dot x (act A x) <=
  eigenvalues A (last (elements I) (any I)) * dot x x.
Proof.
  intro S. replace (act A x) with
    (act (composed (eigenvectors A) (eigenvalues A) (eigenvectors A)) x)
    by now rewrite <- as_composed.
  apply form_between; [apply eigen_spec|].
  split; [apply (ascending_first (eigenvalues A))|apply (ascending_last (eigenvalues A))];
    apply eigen_spec.
Qed.

Theorem semidefinite_by_forms A :
  semidefinite A <-> symmetric A /\ forall x, 0 <= Σ (i : I), x i * (Σ (j : I), A i j * x j).
Proof.
  split; intros [S H]; split; auto.
  - intro x. eapply Rle_trans; [|apply (rayleigh A x S)]. auto using Rmult_le_pos, dot_nonneg.
  - intro k. destruct (eigenvalue_attained A k S) as (x & _ & <-). apply H.
Qed.

Theorem definite_by_forms A :
  definite A <-> symmetric A /\
  forall x, x <> (fun _ => 0) -> 0 < Σ (i : I), x i * (Σ (j : I), A i j * x j).
Proof.
  split; intros [S H]; split; auto.
  - intros x N. eapply Rlt_le_trans; [|apply (rayleigh A x S)].
    apply Rmult_lt_0_compat; auto. apply Rnot_le_lt; auto using dot_null.
  - intro k. destruct (eigenvalue_attained A k S) as (x & N & <-). apply H; intros ->.
    rewrite dot_0_l in N; lra.
Qed.

Theorem psd_semidefinite A : symmetric A -> psd A <-> semidefinite A.
Proof.
  intro S; split; [split; auto; intro k|intros [_ H]; apply H].
  generalize (eigen_least A (first_point I) k). unfold psd in *; simpl; lra.
Qed.

(** * The spectral norm of a square matrix *)

Lemma gram_composed A :
  gram A = composed (right_vectors A) (fun k => singular_values A k ^ 2) (right_vectors A).
Proof.
  destruct (svd_spec A) as (O & _ & _ & _ & E). apply array_ext; intro i. apply array_ext; intro j.
  set (column i k := singular_values A k * right_vectors A i k).
  transitivity (dot (act (left_vectors A) (column i)) (act (left_vectors A) (column j))).
  - apply sum_ext; intro. f_equal; apply E.
  - rewrite dot_orthogonal by auto. apply sum_ext; intro. unfold column; ring.
Qed.

Lemma norm_of_square A {first} :
  first = hd (any I) (elements I) -> has_sign Zero (spectral_norm A - singular_values A first).
Proof.
  intro F. assert (V := right_vectors_orthogonal A).
  apply (sign_of_comparison Zero). unfold compares, spectral_norm, eigenroots.
  rewrite <- (sqrt_pow2 _ (singular_values_sign A first)). f_equal. apply Rle_antisym.
  - destruct (eigenvalue_attained _ (last (elements I) (any I)) (gram_symmetric A)) as (x & N & <-).
    rewrite gram_composed, <- Rmult_1_r, <- N. apply (form_between _ _ x 0); auto. intro k.
    generalize (svd_greatest A F k) (singular_values_sign A k). simpl; nra.
  - destruct (form_attains _ (fun k => singular_values A k ^ 2) first V) as (x & N & <-).
    rewrite <- gram_composed. generalize (rayleigh _ x (gram_symmetric A)). rewrite N; lra.
Qed.

(** * Powers *)

Lemma matmul_composed Q l m i j : orthogonal Q ->
  matmul (composed Q l Q) (composed Q m Q) i j = composed Q (fun k => l k * m k) Q i j.
Proof.
  intro O. change (act (composed Q l Q) (act Q (fun k => m k * Q j k)) i =
    composed Q (fun k => l k * m k) Q i j).
  rewrite act_composed, act_orthogonal by auto. apply sum_ext; intro; ring.
Qed.

Lemma times_function A f i j : symmetric A ->
  matmul A (matrix_function f A) i j = matrix_function (fun x : R => x * f x) A i j.
Proof.
  intro S. rewrite (as_composed A S) at 1. apply matmul_composed, eigenvectors_orthogonal.
Qed.

Lemma natural_or_not t : (exists n, t = INR n) \/ ~ (is_whole t /\ 0 <= t).
Proof.
  destruct (Classical_Prop.classic (is_whole t /\ 0 <= t)) as [[[n ->] P]|]; auto. left.
  exists (Z.to_nat n). rewrite INR_IZR_INZ, Z2Nat.id; auto using le_IZR.
Qed.

Lemma matrix_power_natural A n : matrix_power A (INR n) = Nat.iter n (matmul A) (kronecker I).
Proof.
  assert (is_whole (INR n) /\ 0 <= INR n).
  { split; [eexists; apply INR_IZR_INZ|apply pos_INR]. }
  do 2 (apply array_ext; intro). unfold matrix_power. rewrite Int_part_INR, Nat2Z.id. by_truth.
Qed.

Lemma matrix_power_product n A t : has_sign Zero (t - IZR (Z.of_nat n)) ->
  forall i j, matrix_power A t i j = Nat.iter n (matmul A) (kronecker I) i j.
Proof. intros E i j. now rewrite (equal_of_zero E), <- INR_IZR_INZ, matrix_power_natural. Qed.

Lemma positive_power_defined A t :
  has_sign Positive t -> semidefinite A -> matrix_power_defined A t.
Proof. now right. Qed.

Lemma any_power_defined A t : definite A -> matrix_power_defined A t.
Proof. now left. Qed.

Lemma matrix_power_otherwise A t : ~ (is_whole t /\ 0 <= t) -> matrix_power A t =
  fun i j => If semidefinite A then matrix_function (fun x : R => real_power x t) A i j else 0.
Proof. intro. do 2 (apply array_ext; intro). unfold matrix_power; by_truth. Qed.

Lemma matrix_power_of_semidefinite A t :
  semidefinite A -> matrix_power A t = matrix_function (fun x : R => real_power x t) A.
Proof.
  intro S. destruct (natural_or_not t) as [[n ->]|N].
  - rewrite matrix_power_natural. replace (fun x : R => real_power x _) with (fun x : R => x ^ n).
    2: { apply array_ext; intro. now rewrite INR_IZR_INZ, power_whole, pow_powerRZ. }
    induction n; simpl; apply array_ext; intro i; apply array_ext; intro j.
    + rewrite <- (orthogonal_transposed _ (eigenvectors_orthogonal A) i j).
      apply sum_ext; intro. unfold transposed; ring.
    + rewrite IHn. apply times_function, S.
  - rewrite matrix_power_otherwise by auto. do 2 (apply array_ext; intro). by_truth.
Qed.

Lemma matrix_power_spectral A t m :
  semidefinite A -> (forall k, real_power (eigenvalues A k) t = m k) -> forall i j,
  has_sign Zero (matrix_power A t i j - composed (eigenvectors A) m (eigenvectors A) i j).
Proof.
  intros S E i j. rewrite matrix_power_of_semidefinite, <- (array_ext E) by auto.
  apply by_definition.
Qed.

Lemma power_by_roots A t n k : has_sign NonNegative (eigenvalues A k) ->
  has_sign Zero (t * 2 - IZR (Z.of_nat (S n))) ->
  real_power (eigenvalues A k) t = eigenroots A k ^ S n.
Proof. apply (power_rational sqrt_is_root). Qed.

Lemma power_by_positive_roots A t n k : has_sign Positive (eigenvalues A k) ->
  has_sign Zero (- t * 2 - IZR (Z.of_nat n)) ->
  real_power (eigenvalues A k) t = (/ positive_roots A k) ^ n.
Proof.
  intros P E. apply power_negative. rewrite <- (equal_of_zero (eigen_positive A k P)). destruct n.
  - apply (power_natural 0 (eigenvalues A k)). simpl in *; lra.
  - apply power_by_roots; [now left|auto].
Qed.

Lemma matrix_power_zero A t :
  has_sign Zero t -> forall i j, has_sign Zero (matrix_power A t i j - kronecker I i j).
Proof.
  intros -> i j. rewrite (matrix_power_natural A 0 : matrix_power A 0 = _). apply by_definition.
Qed.

Lemma matrix_power_step A t : has_sign NonNegative (t - 1) ->
  forall i j, has_sign Zero (matrix_power A t i j - matmul A (matrix_power A (t - 1)) i j).
Proof.
  intros T i j. apply (sign_of_comparison Zero). simpl in *.
  destruct (natural_or_not (t - 1)) as [[n E]|N].
  { rewrite E. replace t with (INR (S n)) by (rewrite S_INR; lra).
    now rewrite !matrix_power_natural. }
  destruct (Classical_Prop.classic (semidefinite A)) as [S|S].
  - rewrite !matrix_power_of_semidefinite, times_function by (auto; apply S).
    apply sum_ext; intro k. do 2 f_equal. destruct (proj2 S k) as [P| <-].
    + rewrite !power_of_positive by auto. rewrite <- (exp_ln _ P) at 2.
      rewrite <- exp_plus. f_equal; ring.
    + rewrite (power_of_0 t); lra.
  - rewrite !matrix_power_otherwise; auto.
    + unfold matmul; by_truth. rewrite sum_scale_r; ring.
    + intros [[n ->] _]. apply N; split; auto. exists (n - 1)%Z. now rewrite minus_IZR.
Qed.

End Facts.

Lemma norm_by_gram {I J : Finite} (A : I -> J -> R) {p} :
  p = last (elements J) (any J) -> has_sign Zero (spectral_norm A - eigenroots (gram A) p).
Proof. intros ->. apply by_definition. Qed.

Lemma spectral_norm_sign {I J : Finite} (A : I -> J -> R) : has_sign NonNegative (spectral_norm A).
Proof. apply sqrt_pos. Qed.
