(** The positions along an axis whose length is a numeral. A sum over them computes to the sum that
    is written out. *)

From OTCheck Require Import Sums.

(** The position [k] is [None] under [k] times [Some]. *)
Fixpoint position (n : nat) : Type :=
  match n with
  | O => Empty_set
  | S n => option (position n)
  end.

Fixpoint positions (n : nat) : list (position n) :=
  match n with
  | O => []
  | S n => None :: map Some (positions n)
  end.

Fixpoint number (n : nat) : position n -> nat :=
  match n with | O => fun _ => O | S n => fun i => match i with None => O
  | Some j => S (number n j) end end.

Definition same_position n (i j : position n) : R :=
  if Nat.eqb (number n i) (number n j) then 1 else 0.

Lemma positions_listed n i : In i (positions n).
Proof. induction n; destruct i; simpl; auto using in_map. Qed.

Lemma sum_from_left A (f : A -> R) l :
  forall a, fold_left (fun total i => total + f i) l a = a + sum_list l f.
Proof. induction l; intro; simpl; [|rewrite IHl]; lra. Qed.

Lemma positions_count n : sum_list (positions n) (fun _ => 1) = INR n.
Proof. induction n; auto. rewrite S_INR; simpl. rewrite sum_list_map, IHn; lra. Qed.

Lemma same_position_def n i j :
  i = j /\ same_position n i j = 1 \/ i <> j /\ same_position n i j = 0.
Proof.
  unfold same_position.
  induction n; destruct i as [i|] || destruct i; destruct j as [j|]; simpl; auto; try now right.
  destruct (IHn i j) as [[]|[]]; [left|right]; split; congruence.
Qed.

Lemma same_position_mass n i : sum_list (positions n) (same_position n i) = 1.
Proof.
  induction n; destruct i as [i|] || destruct i; simpl; rewrite sum_list_map; unfold same_position;
    simpl.
  generalize (IHn i); unfold same_position; lra. clear. induction (positions n); simpl; lra.
Qed.

(** The set of [length] positions, for a length of at least 1. *)
Definition fixed (length : nat) : Finite.
Proof.
  refine (let n := S (pred length) in
    Build_Finite (position n) None (positions n) (fun f =>
    fold_left (fun total i => total + f i) (tl (positions n)) (f None)) (IZR (Z.of_nat n))
    (same_position n) (positions_listed n) _ _ (same_position_def n) _); intros;
    rewrite sum_from_left.
  reflexivity. now rewrite <- INR_IZR_INZ, <- positions_count. apply (same_position_mass n).
Defined.

(** The array with the entry [a], and then those of the list. *)
Definition listed {A : Type} (length : nat) (a : A) (others : list A) (i : fixed length) : A :=
  nth (number (S (pred length)) i) (a :: others) a.
