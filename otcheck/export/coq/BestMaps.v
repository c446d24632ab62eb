(** The least or the greatest value of an objective over all maps, or over all permutations. *)

From Coq Require Import Classical_Prop.
From OTCheck Require Export Maps Samples.

(** * Definitions *)

(** An element at which [f] is greatest among those that satisfy [P], or least if [side] is −1. *)
Definition optimum {I : Finite} (P : I -> Prop) (side : R) (f : I -> R) : I :=
  first_such (fun s => P s /\ forall r, P r -> 0 <= (f s - f r) * side).

Definition best_map {n m : Finite} side (f : tuples n m -> R) := optimum (fun _ => True) side f.

Definition best_permutation {n : Finite} side (f : tuples n n -> R) :=
  @optimum (tuples n n) is_permutation side f.

Definition least_over_maps {n m : Finite} (f : tuples n m -> R) := f (best_map (-1) f).

Definition greatest_over_maps {n m : Finite} (f : tuples n m -> R) := f (best_map 1 f).

Definition least_over_permutations {n : Finite} (f : tuples n n -> R) :=
  f (best_permutation (-1) f).

Definition greatest_over_permutations {n : Finite} (f : tuples n n -> R) :=
  f (best_permutation 1 f).

(** * Facts *)

Lemma optimum_spec {I : Finite} (P : I -> Prop) side f a :
  P a -> let s := optimum P side f in P s /\ forall r, P r -> 0 <= (f s - f r) * side.
Proof.
  intro A.
  assert (exists s, P s /\ forall r, In r (elements I) -> P r -> 0 <= (f s - f r) * side)
    as (s & S & B).
  { induction (elements I) as [|b l (s & S & B)]. now exists a.
    destruct (classic (P b /\ (f s - f b) * side < 0)) as [[Q L]|N]; [exists b|exists s];
      split; auto; intros r [<-|K] H; auto; try lra.
    specialize (B r K H); lra. apply Rnot_lt_le; tauto. }
  apply (first_such_spec (fun s => P s /\ forall r, P r -> 0 <= (f s - f r) * side) s).
  auto using all_listed.
Qed.

Definition best_map_row {n m : Finite} side (f : tuples n m -> R) t :=
  kronecker m (best_map side f t).

Definition best_permutation_row {n : Finite} side (f : tuples n n -> R) t :=
  kronecker n (best_permutation side f t).

Lemma best_permutation_spec {n : Finite} side (f : tuples n n -> R) :
  let s := best_permutation side f in
  is_permutation s /\ forall r : tuples n n, is_permutation r -> 0 <= (f s - f r) * side.
Proof. now apply (@optimum_spec (tuples n n) is_permutation side f (fun t => t)). Qed.

Lemma best_permutation_column {n : Finite} side (f : tuples n n -> R) k :
  is_row (fun t => best_permutation_row side f t k).
Proof. apply column_is_row, best_permutation_spec. Qed.

Lemma rival_map {n m : Finite} side (f : tuples n m -> R) r v :
  f r = v -> has_sign NonNegative ((f (best_map side f) - v) * side).
Proof. intros <-. now apply (optimum_spec (fun _ => True) side f r). Qed.

Lemma rival_permutation {n : Finite} side (f : tuples n n -> R) (r : tuples n n) v e :
  f r = v -> (forall t x, kronecker n (r t) x = e t x) ->
  (forall x, has_sign Zero ((Σ (t : n), e t x) - 1)) ->
  has_sign NonNegative ((f (best_permutation side f) - v) * side).
Proof.
  intros <- E C. apply best_permutation_spec. intros i j H.
  destruct (kronecker_def n i j) as [[]|[N D]]; auto. exfalso.
  assert (B : Σ (t : n), (kronecker n i t + kronecker n j t) <= Σ (t : n), e t (r j)).
  { apply sum_le; intro t. rewrite <- E. generalize (kronecker_nonneg n (r t) (r j)).
    destruct (kronecker_def n i t) as [[I ->]|[I ->]], (kronecker_def n j t) as [[J ->]|[J ->]];
      try congruence; subst; rewrite ?H, ?kronecker_refl; lra. }
  rewrite sum_add, !kronecker_mass in B. specialize (C (r j)); simpl in C; lra.
Qed.
