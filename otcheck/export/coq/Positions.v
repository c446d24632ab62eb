(** Fixed positions along a range, slices, and running sums. *)

From OTCheck Require Export Maps.

(** * Definitions *)

(** The element whose number is [v] modulo the size. *)
Definition point_around (I : Finite) (v : R) : I := point_at I (card I * frac_part (v / card I)).

Definition before {I : Finite} (i j : I) : R := indicator (index_of j < index_of i).

Definition running_sum {I : Finite} (x : I -> R) (i : I) : R :=
  (Σ (j : I), before i j * x j) + x i.

(** * Facts *)

Definition entry_at {I : Finite} (p : I) (x : I -> R) : R := x p.

Definition entry_along {I J : Finite} (move : J -> I) (x : I -> R) (j : J) : R := x (move j).

Section Facts.
Context {I : Finite}.
Let first := point_at I 0.
Let last := point_at I (card I - 1).

Lemma before_sign (i j : I) : has_sign NonNegative (before i j).
Proof. apply indicator_range. Qed.

Lemma before_trichotomy (i j : I) : has_sign Zero (before i j + before j i + kronecker I i j - 1).
Proof.
  unfold before. destruct (kronecker_def I i j) as [[-> ->]|[N ->]]. by_truth.
  assert (index_of i <> index_of j) by auto using index_of_injective. by_truth.
Qed.

Lemma ends_numbered : index_of first = 0 /\ index_of last = card I - 1.
Proof.
  assert (H : forall v, is_whole v -> 0 <= v <= card I - 1 -> index_of (point_at I v) = v).
  { intros v W B. destruct (index_by_signs I v) as [i <-]; try (simpl; lra).
    now apply whole_as_sign. now rewrite point_at_index. }
  generalize (card_at_least_1 I); simpl; split; apply H; try lra; by_whole_parts.
Qed.

Lemma entry_first (j : I) : has_sign Zero (before first j).
Proof. generalize ends_numbered (index_of_sign j); unfold before; by_truth. Qed.

Lemma entry_last (x : I -> R) : has_sign Zero ((Σ (j : I), (1 - before last j) * x j) - x last).
Proof.
  rewrite (sum_ext _ _ (fun j => kronecker I last j * x j)), sum_kronecker. simpl; lra.
  intro j; f_equal. generalize (before_trichotomy last j) ends_numbered (count_below_the_size last).
  generalize (count_below_the_size j). unfold before; by_truth.
Qed.

End Facts.
