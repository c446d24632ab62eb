(** Suprema of sets of reals, and arithmetic in the extended reals. *)

From Coq Require Import ClassicalDescription.
From OTCheck Require Export Parts.

(** * Definitions *)

(** Of a set that is not empty. *)
Definition supremum (S : R -> Prop) : extended :=
  match excluded_middle_informative (bound S /\ exists x, S x) with
  | left (conj bounded inhabited) => finite (proj1_sig (completeness S bounded inhabited))
  | right _ => plus_infinity
  end.

Definition is_finite (a : extended) : Prop := match a with finite _ => True | _ => False end.

Definition finite_part (a : extended) : R := match a with finite x => x | _ => 0 end.

(** Each operation has a value everywhere. Its condition says where that value is meant. *)
Definition ext_opp (a : extended) : extended :=
  match a with
  | finite x => finite (- x)
  | plus_infinity => minus_infinity
  | minus_infinity => plus_infinity
  end.

Definition ext_add (a b : extended) : extended :=
  match a, b with
  | finite x, finite y => finite (x + y)
  | finite _, _ => b
  | _, _ => a
  end.

Definition can_add (a b : extended) : Prop := is_finite a \/ a <> ext_opp b.

Definition ext_sub (a b : extended) : extended := ext_add a (ext_opp b).

Definition ext_scale (c : R) (a : extended) : extended :=
  match a with
  | finite x => finite (c * x)
  | _ => if Rlt_dec 0 c then a else ext_opp a
  end.

Definition can_scale (c : R) (a : extended) : Prop := is_finite a \/ c <> 0.

Definition ext_if (P : Prop) (a b : extended) : extended :=
  if excluded_middle_informative P then a else b.

Definition ext_sum {I : Finite} (a : I -> extended) : extended :=
  ext_if (exists i, a i = plus_infinity) plus_infinity
    (ext_if (exists i, a i = minus_infinity) minus_infinity
      (finite (Σ (i : I), finite_part (a i)))).

Definition ext_sum2 {I J : Finite} (a : I -> J -> extended) : extended :=
  ext_sum (fun p : times I J => a (left_of p) (right_of p)).

Definition can_sum {I : Finite} (a : I -> extended) : Prop := forall i j, can_add (a i) (a j).

(** * Suprema *)

Lemma supremum_spec (S : R -> Prop) x :
  S x ->
  match supremum S with
  | finite m => x <= m /\ forall b, (forall y, S y -> y <= b) -> m <= b
  | plus_infinity => forall b, ~ (forall y, S y -> y <= b)
  | minus_infinity => False
  end.
Proof.
  intro H; unfold supremum. destruct (excluded_middle_informative _) as [[B N]|K].
  - destruct (completeness S B N) as [m [U L]]; simpl; auto.
  - intros b U; apply K; split; [exists b|exists x]; auto.
Qed.

Definition infinite_flag (a : extended) : R := match a with finite _ => 0 | _ => 1 end.

Lemma infinite_flag_sign a : has_sign NonNegative (infinite_flag a).
Proof. destruct a; simpl; lra. Qed.

Lemma finite_as_sign a : is_finite a <-> has_sign Zero (infinite_flag a).
Proof. destruct a; simpl; intuition lra. Qed.

(** * An extended real as three reals *)

(** It is +∞ where [up] is positive, −∞ where [down] is, and else [x]. *)
Definition encodes (a : extended) (x up down : R) : Prop :=
  match a with
  | finite y => y = x /\ up = 0 /\ down = 0
  | plus_infinity => 0 < up /\ down = 0
  | minus_infinity => up = 0 /\ 0 < down
  end.

Lemma encodes_finite x : encodes (finite x) x 0 0.
Proof. simpl; auto. Qed.

Lemma encodes_infinity : encodes plus_infinity 0 1 0.
Proof. simpl; lra. Qed.

Lemma encodes_supremum {S} :
  encodes (supremum S) (finite_part (supremum S)) (infinite_flag (supremum S)) 0.
Proof. unfold supremum; destruct (excluded_middle_informative _) as [[]|]; simpl; lra. Qed.

Lemma encodes_opp {a x u d} : encodes a x u d -> encodes (ext_opp a) (- x) d u.
Proof. destruct a; simpl; lra. Qed.

Lemma not_both {u d} : has_sign Zero (step u * step d) -> u <= 0 \/ d <= 0.
Proof. unfold step; destruct (Rlt_dec 0 u), (Rlt_dec 0 d); simpl; lra. Qed.

Lemma encodes_add {a x u d b y v e} :
  encodes a x u d -> encodes b y v e -> has_sign Zero (step (u + v) * step (d + e)) ->
  encodes (ext_add a b) (x + y) (u + v) (d + e) /\ can_add a b.
Proof.
  intros A B H; apply not_both in H. unfold can_add.
  destruct a, b; simpl in *; try lra; (split; [lra|now auto || right]).
Qed.

Lemma encodes_scale c {a x u d} :
  encodes a x u d -> has_sign Zero ((u + d) * (1 - step c)) ->
  encodes (ext_scale c a) (x * c) u d /\ can_scale c a.
Proof.
  unfold step, can_scale, ext_scale. destruct a, (Rlt_dec 0 c); simpl; intros A H; try lra.
  all: split; try lra; auto; destruct A as [-> ?]; lra.
Qed.

Lemma encodes_scale_opp c {a x u d} :
  encodes a x u d -> has_sign Zero ((d + u) * (1 - step (- c))) ->
  encodes (ext_scale c a) (x * c) d u /\ can_scale c a.
Proof.
  unfold step, can_scale, ext_scale.
  destruct a, (Rlt_dec 0 (- c)), (Rlt_dec 0 c); simpl; intros A H; try lra.
  all: split; try lra; auto; destruct A as [-> ?]; lra.
Qed.

Lemma encodes_if (P : Prop) a x u d b y v e :
  (P -> encodes a x u d) -> (~ P -> encodes b y v e) ->
  let mixed s t := indicator P * s + indicator (~ P) * t in
  encodes (ext_if P a b) (mixed x y) (mixed u v) (mixed d e).
Proof.
  intros A B; cbv beta zeta. rewrite indicator_not. unfold ext_if.
  destruct (excluded_middle_informative P) as [H|H].
  - rewrite (indicator_1 _ H). specialize (A H). destruct a; simpl in *; lra.
  - rewrite (indicator_0 _ H). specialize (B H). destruct b; simpl in *; lra.
Qed.

Lemma encodes_sum {I : Finite} (a : I -> extended) (x u d : I -> R) :
  (forall i, encodes (a i) (x i) (u i) (d i)) -> has_sign Zero (step (sum I u) * step (sum I d)) ->
  encodes (ext_sum a) (sum I x) (sum I u) (sum I d) /\ can_sum a.
Proof.
  intros A H; apply not_both in H.
  assert (U : forall i, u i <= sum I u).
  { intro; apply term_le_sum; intro j; specialize (A j); destruct (a j); simpl in A; lra. }
  assert (D : forall i, d i <= sum I d).
  { intro; apply term_le_sum; intro j; specialize (A j); destruct (a j); simpl in A; lra. }
  assert (Z : forall f : I -> R, (forall i, f i = 0) -> sum I f = 0).
  { intros f E; rewrite (sum_ext _ _ _ E), sum_const; lra. }
  split.
  - unfold ext_sum, ext_if. destruct (excluded_middle_informative _) as [[i E]|P];
      [|destruct (excluded_middle_informative _) as [[i E]|M]]; simpl.
    1, 2: generalize (A i) (U i) (D i); rewrite E; simpl; intros; split; try lra; apply Z; intro j;
      generalize (A j) (U j) (D j); destruct (a j); simpl; lra.
    repeat split; [apply sum_ext|apply Z..]; intro j; specialize (A j); destruct (a j) eqn:E;
      simpl in *; try tauto; exfalso; eauto.
  - intros i j; generalize (A i) (A j) (U i) (U j) (D i) (D j); unfold can_add.
    destruct (a i), (a j); simpl; intros; auto; try (now right); lra.
Qed.

Definition ext_compares k (large small : extended) : Prop :=
  match k with
  | NonNegative => at_most small large
  | Positive => less_than small large
  | Zero => same_as small large
  | NonZero => other_than small large
  | AnySign => True
  end.

(** If a side is infinite, each counts as −1, 0 or 1. *)
Lemma extended_as_real k {a x u d b y v e} :
  encodes a x u d -> encodes b y v e ->
  let are_finite := (1 - step u - step d) * (1 - step v - step e) in
  ext_compares k a b <->
  compares k (are_finite * x + step u - step d) (are_finite * y + step v - step e).
Proof.
  assert (Z : step 0 = 0) by piecewise.
  destruct a, b; simpl; intros A B; decompose [and] A; decompose [and] B; clear A B; subst;
    rewrite ?Z, ?step_1 by assumption; destruct k; simpl; split; intro; auto; lra.
Qed.
