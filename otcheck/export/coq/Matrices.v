(** The words of linear algebra. Decompositions.v proves that the decompositions exist which are
    chosen here. The rows and the columns have the order of the [elements] of their sets. *)

From Coq Require Import ClassicalDescription IndefiniteDescription Sorted.
From OTCheck Require Export Exponentials Maps.

Definition transposed {I J : Finite} (A : I -> J -> R) (j : J) (i : I) : R := A i j.

Definition matmul {I J K : Finite} (A : I -> J -> R) (B : J -> K -> R) (i : I) (k : K) : R :=
  Σ (j : J), A i j * B j k.

(** AᵀA. *)
Definition gram {I J : Finite} (A : I -> J -> R) : J -> J -> R := matmul (transposed A) A.

(** Something that has the property, if anything has. *)
Definition some_such {T : Type} (otherwise : T) (P : T -> Prop) : T :=
  match excluded_middle_informative (exists x, P x) with
  | left found => proj1_sig (constructive_indefinite_description P found)
  | right _ => otherwise
  end.

Lemma some_such_spec {T} otherwise (P : T -> Prop) : (exists x, P x) -> P (some_such otherwise P).
Proof.
  unfold some_such. destruct (excluded_middle_informative _); [intro; apply proj2_sig|easy].
Qed.

Section Square.
Context {I : Finite}.
Implicit Types (A B Q U V : I -> I -> R) (l s : I -> R).

(** U diag(s) Vᵀ. *)
Definition composed U s V (i j : I) : R := Σ (k : I), U i k * (s k * V j k).

Definition symmetric A : Prop := forall i j, A i j = A j i.

Definition orthogonal Q : Prop := forall i j, gram Q i j = kronecker I i j.

Definition ascending l : Prop := StronglySorted (fun i j => l i <= l j) (elements I).

Definition descending s : Prop := ascending (fun i => - s i).

Definition some_matrix := some_such (fun _ _ : I => 0).

Definition some_vector := some_such (fun _ : I => 0).

(** * Eigenvalues of a symmetric matrix. Of any other, they are just some ascending numbers *)

Definition diagonalises A Q l : Prop :=
  orthogonal Q /\ ascending l /\ (symmetric A -> forall i j, A i j = composed Q l Q i j).

Definition eigenvalues A : I -> R := some_vector (fun l => exists Q, diagonalises A Q l).

(** They are the columns. *)
Definition eigenvectors A : I -> I -> R := some_matrix (fun Q => diagonalises A Q (eigenvalues A)).

(** Spectra.v shows that these say the same as 0 <= xᵀAx, and as 0 < xᵀAx unless x is 0. *)
Definition semidefinite A : Prop := symmetric A /\ forall k, 0 <= eigenvalues A k.

Definition definite A : Prop := symmetric A /\ forall k, 0 < eigenvalues A k.

(** Of a symmetric matrix, that it is semidefinite. *)
Definition psd A : Prop := 0 <= eigenvalues A (point_at I 0).

(** The Loewner order: [B - A] is semidefinite. *)
Definition loewner A B : Prop := psd (fun i j => B i j - A i j).

Definition eigenroots A (k : I) : R := sqrt (eigenvalues A k).

Definition matrix_function (f : R -> R) A : I -> I -> R :=
  composed (eigenvectors A) (fun k => f (eigenvalues A k)) (eigenvectors A).

Definition sqrtm := matrix_function sqrt.

Definition expm := matrix_function exp.

Definition logm := matrix_function ln.

(** A product of [t] factors if [t] is a natural number. Otherwise [A] must be semidefinite. *)
Definition matrix_power A (t : R) (i j : I) : R :=
  If is_whole t /\ 0 <= t then Nat.iter (Z.to_nat (Int_part t)) (matmul A) (kronecker I) i j
  else If semidefinite A then matrix_function (fun x => real_power x t) A i j else 0.

Definition matrix_power_defined A (t : R) : Prop := definite A \/ semidefinite A /\ 0 < t.

(** * Singular values *)

Definition decomposes A U s V : Prop :=
  orthogonal U /\ orthogonal V /\ descending s /\ (forall k, 0 <= s k) /\
  forall i j, A i j = composed U s V i j.

Definition singular_values A : I -> R := some_vector (fun s => exists U V, decomposes A U s V).

Definition left_vectors A : I -> I -> R :=
  some_matrix (fun U => exists V, decomposes A U (singular_values A) V).

Definition right_vectors A : I -> I -> R :=
  some_matrix (decomposes A (left_vectors A) (singular_values A)).

(** The orthogonal factor of the polar decomposition. *)
Definition polar A : I -> I -> R := matmul (left_vectors A) (transposed (right_vectors A)).

(** The singular values of √A √B are the eigenvalues of the root of √A B √A. *)
Definition bures A B : R :=
  sqrt ((Σ (k : I), A k k) + (Σ (k : I), B k k) -
    2 * (Σ (k : I), singular_values (matmul (sqrtm A) (sqrtm B)) k)).

(** * The determinant, by Leibniz's formula, and the inverse *)

(** 1 if [i] comes before [j] in the list, -1 if it comes after, and 0 if they are the same. *)
Fixpoint precedence (order : list I) (i j : I) : R :=
  match order with
  | [] => 0
  | x :: later =>
    kronecker I x i - kronecker I x j +
    (1 - kronecker I x i) * (1 - kronecker I x j) * precedence later i j
  end.

(** The sign of [columns] as a permutation of [order], and 0 if one of them is repeated. *)
Fixpoint parity (order columns : list I) : R :=
  match columns with
  | [] => 1
  | k :: later => product_list later (precedence order k) * parity order later
  end.

(** The sum, over all ways to give each row a column, of their entries' product and a weight. *)
Fixpoint expansion A (rows : list I) (weight : list I -> R) : R :=
  match rows with
  | [] => weight []
  | i :: later => Σ (k : I), A i k * expansion A later (fun columns => weight (k :: columns))
  end.

Definition det A : R := expansion A (elements I) (parity (elements I)).

Definition inv A : I -> I -> R := some_matrix (fun X => matmul X A = kronecker I).

End Square.

(** The largest singular value, of a matrix of any shape. *)
Definition spectral_norm {I J : Finite} (A : I -> J -> R) : R :=
  eigenroots (gram A) (last (elements J) (any J)).
