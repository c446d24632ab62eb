(** Maps between finite sets, and positions that are computed. *)

From Coq Require Import ClassicalDescription FinFun.
From OTCheck Require Export Extremes Tuples.

(** * Definitions *)

Fixpoint index_in {I : Finite} (l : list I) (i : I) : nat :=
  match l with
  | [] => O
  | j :: l => if same_element I j i then O else S (index_in l i)
  end.

(** The elements of a set are numbered from 0, in the order in which it lists them. *)
Definition index_of {I : Finite} (i : I) : R := INR (index_in (elements I) i).

Definition first_such {I : Finite} (P : I -> Prop) : I :=
  fold_right (fun i j => if excluded_middle_informative (P i) then i else j) (any I) (elements I).

Definition is_index (I : Finite) (v : R) : Prop := exists i : I, index_of i = v.

(** The element that has the number [v]. *)
Definition point_at (I : Finite) (v : R) : I := first_such (fun i => index_of i = v).

Definition first_largest {I : Finite} (f : I -> R) : I := first_such (fun i => f i = maximum f).

Definition first_least {I : Finite} (f : I -> R) : I := first_such (fun i => f i = minimum f).

Definition is_permutation {I : Finite} (T : I -> I) : Prop := forall i j, T i = T j -> i = j.

(** * The numbers of the elements *)

Section Numbers.
Context {I : Finite}.

Lemma first_such_spec (P : I -> Prop) i : P i -> P (first_such P).
Proof.
  intro H; unfold first_such. generalize (all_listed I i).
  induction (elements I); simpl; [easy|]. destruct (excluded_middle_informative _); auto.
  intros [->|]; tauto.
Qed.

Lemma index_in_spec (i : I) l : In i l -> nth_error l (index_in l i) = Some i.
Proof. induction l; simpl; [easy|]. destruct (same_element I a i); simpl; intuition congruence. Qed.

Lemma index_of_injective (i j : I) : index_of i = index_of j -> i = j.
Proof.
  intro H; apply INR_eq in H.
  generalize (index_in_spec i _ (all_listed I i)) (index_in_spec j _ (all_listed I j)); congruence.
Qed.

Lemma card_length : card I = INR (length (elements I)).
Proof.
  rewrite card_def, sum_def. induction (elements I); auto. cbn [length]. rewrite S_INR; simpl; lra.
Qed.

Lemma index_of_sign (i : I) : has_sign NonNegative (index_of i).
Proof. apply pos_INR. Qed.

Lemma count_below_the_size (i : I) : has_sign NonNegative (card I - 1 - index_of i).
Proof.
  assert (H : (index_in (elements I) i < length (elements I))%nat)
    by (apply nth_error_Some; now rewrite index_in_spec by apply all_listed).
  apply le_INR in H. rewrite S_INR, <- card_length in H. unfold index_of; simpl; lra.
Qed.

Lemma card_at_least_1_of (i : I) : has_sign NonNegative (card I - 1).
Proof. generalize (count_below_the_size i) (index_of_sign i); simpl; lra. Qed.

Lemma count_apart (i j : I) :
  has_sign NonNegative ((index_of i - index_of j) ^ 2 - 1 + kronecker I i j).
Proof.
  unfold has_sign. destruct (kronecker_def I i j) as [[-> ->]|[N ->]]. lra.
  destruct (Rtotal_order (index_of i) (index_of j)) as [H|[H|H]].
  2: now apply index_of_injective in H.
  all: apply INR_lt, le_INR in H; rewrite S_INR in H; unfold index_of; nra.
Qed.

Lemma point_at_index (i : I) : point_at I (index_of i) = i.
Proof. now apply index_of_injective, (first_such_spec (fun j => index_of j = index_of i) i). Qed.

Lemma indicator_same_index (i j : I) x :
  has_sign Zero (x - (index_of i - index_of j)) -> is_zero x = kronecker I i j.
Proof.
  unfold is_zero. destruct (kronecker_def I i j) as [[-> ->]|[N ->]]. piecewise.
  assert (index_of i <> index_of j) by auto using index_of_injective. piecewise.
Qed.

Lemma same_as_rows (p q : I) :
  index_of p = index_of q <-> forall k, kronecker I p k = kronecker I q k.
Proof.
  split. now intros ->%index_of_injective. intro H; specialize (H q). rewrite kronecker_refl in H.
  destruct (kronecker_def I p q) as [[-> _]|[]]; lra.
Qed.

End Numbers.

Lemma different_as_0 x y : x <> y <-> is_zero (x - y) = 0.
Proof.
  unfold is_zero, step. destruct (Rlt_dec 0 (x - y)), (Rlt_dec 0 (- (x - y))); split; intro; lra.
Qed.

Definition card_at_least_1 (I : Finite) := card_at_least_1_of (any I).

(** * Whole numbers *)

Lemma frac_part_sign v : has_sign NonNegative (frac_part v).
Proof. destruct (base_fp v); simpl; lra. Qed.

Lemma whole_as_sign v : is_whole v <-> has_sign Zero (frac_part v).
Proof.
  unfold frac_part, Int_part; simpl; split.
  - intros [n ->].
    rewrite <- (tech_up (IZR n) (n + 1)), minus_IZR, plus_IZR; rewrite ?plus_IZR; lra.
  - exists (up v - 1)%Z; lra.
Qed.

Lemma whole_gap (c : Z) v : has_sign Zero (frac_part v) -> v <= IZR c \/ IZR c + 1 <= v.
Proof.
  intro H; apply whole_as_sign in H as [n ->]. rewrite <- plus_IZR.
  destruct (Z_le_gt_dec n c); [left|right]; apply IZR_le; Lia.lia.
Qed.

Lemma fraction_gap (c : Z) v :
  has_sign Zero (frac_part v) -> has_sign Zero (step (v - IZR c) + step (IZR c + 1 - v) - 1).
Proof. intro H; destruct (whole_gap c v H); piecewise. Qed.

Lemma fraction_binary v :
  has_sign Zero (frac_part v) -> has_sign NonNegative v -> has_sign NonNegative (1 - v) ->
  step v - v = 0 /\ step (1 - v) + v - 1 = 0 /\ step (v - 1) = 0 /\ v * v - v = 0.
Proof. intro H; destruct (whole_gap 0 v H); repeat split; simpl in *; piecewise. Qed.

Lemma index_of_whole {I : Finite} (i : I) : has_sign Zero (frac_part (index_of i)).
Proof. apply whole_as_sign. eexists; apply INR_IZR_INZ. Qed.

Lemma sum_is_whole {x y} : is_whole x -> is_whole y -> is_whole (x + y).
Proof. intros [m ->] [n ->]. exists (m + n)%Z. now rewrite plus_IZR. Qed.

Lemma opposite_is_whole {x} : is_whole x -> is_whole (- x).
Proof. intros [m ->]. exists (- m)%Z. now rewrite opp_IZR. Qed.

(** A polynomial in numerals, sizes and the numbers of elements is whole. *)
Ltac by_whole_parts :=
  lazymatch goal with
  | |- is_whole (_ * _) => apply product_is_whole; by_whole_parts
  | |- is_whole (_ + _) => apply sum_is_whole; by_whole_parts
  | |- is_whole (_ - _) => apply sum_is_whole; by_whole_parts
  | |- is_whole (- _) => apply opposite_is_whole; by_whole_parts
  | |- is_whole (card _) => apply card_is_whole
  | |- is_whole (IZR ?n) => now exists n
  | |- is_whole (index_of _) => apply whole_as_sign, index_of_whole
  | |- _ => assumption
  end.

Lemma index_by_signs (I : Finite) v :
  has_sign Zero (frac_part v) -> has_sign NonNegative v -> has_sign NonNegative (card I - 1 - v) ->
  is_index I v.
Proof.
  intro H; apply whole_as_sign in H as [n ->]. simpl; intros L U. apply le_IZR in L.
  rewrite <- (Z2Nat.id n L), <- INR_IZR_INZ, card_length in *.
  assert (K : (Z.to_nat n < length (elements I))%nat) by (apply INR_lt; lra).
  exists (nth (Z.to_nat n) (elements I) (any I)). unfold index_of; f_equal. symmetry.
  apply (proj1 (NoDup_nth_error _) (listed_once I)); auto.
  rewrite index_in_spec by apply all_listed. now apply nth_error_nth'.
Qed.

(** * Rows: a position as an array with a single 1 *)

Definition is_row {I : Finite} (w : I -> R) : Prop := exists p, forall k, w k = kronecker I p k.

Definition position_row (I : Finite) v := kronecker I (point_at I v).
Definition first_largest_row {I : Finite} (f : I -> R) := kronecker I (first_largest f).
Definition first_least_row {I : Finite} (f : I -> R) := kronecker I (first_least f).

(** The permutation that the numbers spell, or else the identity. *)
Definition as_permutation {I : Finite} (v : I -> R) : I -> I :=
  if excluded_middle_informative (is_permutation (fun t => point_at I (v t)))
  then fun t => point_at I (v t) else fun t => t.

Definition permutation_row {I : Finite} (v : I -> R) t := kronecker I (as_permutation v t).

Section Rows.
Context {I : Finite}.

Lemma kronecker_is_row (p : I) : is_row (kronecker I p).
Proof. now exists p. Qed.

Lemma column_is_row (T : I -> I) k : is_permutation T -> is_row (fun t => kronecker I (T t) k).
Proof.
  intro P. assert (H : In k (map T (elements I))).
  { apply (@NoDup_length_incl _ _ (elements I)); auto using all_listed.
    apply Injective_map_NoDup, listed_once; exact P. now rewrite map_length.
    intros i _; apply all_listed. }
  apply in_map_iff in H as (p & <- & _). exists p; intro t.
  destruct (kronecker_def I p t) as [[-> ->]|[N ->]]. apply kronecker_refl.
  destruct (kronecker_def I (T t) (T p)) as [[E _]|[]]; auto. apply P in E; congruence.
Qed.

Lemma permutation_column (v : I -> R) k : is_row (fun t => permutation_row v t k).
Proof.
  apply column_is_row. unfold as_permutation; now destruct (excluded_middle_informative _).
Qed.

Lemma map_as_row (p k : I) : kronecker I p k = position_row I (index_of p) k.
Proof. unfold position_row; now rewrite point_at_index. Qed.

Lemma permutation_as_row (T : I -> I) t k :
  is_permutation T -> kronecker I (T t) k = permutation_row (fun t => index_of (T t)) t k.
Proof.
  intro P; unfold permutation_row, as_permutation.
  destruct (excluded_middle_informative _) as [_|[]]. now rewrite point_at_index.
  intros i j; rewrite !point_at_index; apply P.
Qed.

Lemma permutation_different (T : I -> I) s t :
  is_permutation T ->
  has_sign Positive
    ((index_of (T s) - index_of (T t)) ^ 2 * (1 - kronecker I s t) + kronecker I s t).
Proof.
  intro P; generalize (count_apart (T s) (T t)); unfold has_sign.
  destruct (kronecker_def I s t) as [[_ ->]|[N ->]]. lra.
  destruct (kronecker_def I (T s) (T t)) as [[E _]|[_ ->]]. now apply P in E. lra.
Qed.

Lemma position_numbered v :
  is_index I v -> has_sign Zero ((Σ (k : I), position_row I v k * index_of k) - v).
Proof. intros [i <-]. unfold position_row; rewrite sum_kronecker, point_at_index; simpl; lra. Qed.

Lemma permutation_numbered (v : I -> R) t :
  (forall t, is_index I (v t)) ->
  (forall s t, has_sign Positive ((v s - v t) ^ 2 * (1 - kronecker I s t) + kronecker I s t)) ->
  has_sign Zero ((Σ (k : I), permutation_row v t k * index_of k) - v t).
Proof.
  intros V D; unfold permutation_row, as_permutation.
  destruct (excluded_middle_informative _) as [_|[]]. apply position_numbered, V.
  intros i j. generalize (D i j). destruct (V i) as [a <-], (V j) as [b <-].
  rewrite !point_at_index. intros H ->. simpl in H.
  destruct (kronecker_def I i j) as [[]|[_ E]]; auto. rewrite E in H; lra.
Qed.

Lemma first_largest_attains (f : I -> R) : (Σ (k : I), first_largest_row f k * f k) = maximum f.
Proof.
  unfold first_largest_row; rewrite sum_kronecker.
  now apply (first_such_spec (fun i => f i = maximum f) (argmax f)).
Qed.

Lemma first_least_attains (f : I -> R) : (Σ (k : I), first_least_row f k * f k) = minimum f.
Proof.
  unfold first_least_row; rewrite sum_kronecker.
  now apply (first_such_spec (fun i => f i = minimum f) (argmin f)).
Qed.

Lemma first_largest_best (f : I -> R) i :
  has_sign NonNegative ((Σ (k : I), first_largest_row f k * f k) - f i).
Proof. rewrite first_largest_attains; apply maximum_bound. Qed.

Lemma first_least_best (f : I -> R) i :
  has_sign NonNegative (f i - (Σ (k : I), first_least_row f k * f k)).
Proof. rewrite first_least_attains; apply minimum_bound. Qed.

(** A number is the sum, against a row, of any array that equals it where the row is 1. *)
Lemma at_chosen_point (w : I -> R) (c : R) (g : I -> R) :
  is_row w -> (forall k, w k = 1 -> c = g k) -> c = Σ (k : I), w k * g k.
Proof.
  intros [p W] H. rewrite (sum_ext _ _ (fun k => kronecker I p k * g k)), sum_kronecker.
  apply H; rewrite W; apply kronecker_refl. intro; now rewrite W.
Qed.

End Rows.

Lemma where_chosen {w x y} : w = 1 -> has_sign Zero (w * (x - y)) -> x = y.
Proof. intros ->; simpl; lra. Qed.
