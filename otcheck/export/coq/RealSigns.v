(** Sets of signs, the signs that a formula has by its shape, and claims about formulas. *)
From Coq Require Import Reals Lra Psatz List ZArith Bool.
From OTCheck Require Import RealFormulas.
Import ListNotations.
Local Open Scope R_scope.

Record signs := Signs { below : bool; at_zero : bool; above : bool }.
Definition NoSign := Signs false false false.
Definition Negative := Signs true false false.
Definition Zero := Signs false true false.
Definition Positive := Signs false false true.
Definition Nonpositive := Signs true true false.
Definition Nonzero := Signs true false true.
Definition Nonnegative := Signs false true true.
Definition AnySign := Signs true true true.

Definition has s x :=
  match s with
  | Signs false false false => False | Signs true true true => True
  | Signs true false false => x < 0 | Signs false true false => x = 0 | Signs false false true => 0 < x
  | Signs true true false => x <= 0 | Signs true false true => x <> 0 | Signs false true true => 0 <= x
  end.

Lemma has_cases s x :
  has s x <-> x < 0 /\ below s = true \/ x = 0 /\ at_zero s = true \/ 0 < x /\ above s = true.
Proof. destruct s as [[] [] []], (Rtotal_order x 0) as [|[]]; simpl; intuition (try easy; lra). Qed.

(* A number has the signs of another if it is negative, zero and positive with it. *)
Lemma has_like s x y : (x < 0 -> y < 0) -> (x = 0 -> y = 0) -> (0 < x -> 0 < y) -> has s x -> has s y.
Proof. rewrite !has_cases; tauto. Qed.

Definition meet s t := Signs (below s && below t) (at_zero s && at_zero t) (above s && above t).
Definition join s t := Signs (below s || below t) (at_zero s || at_zero t) (above s || above t).
Definition others s := Signs (negb (below s)) (negb (at_zero s)) (negb (above s)).
Definition opposite s := Signs (above s) (at_zero s) (below s).
Definition squared s := Signs false (at_zero s) (below s || above s).
Definition possible s := below s || at_zero s || above s.
Definition within s t := negb (possible (meet s (others t))).

Definition times s t :=
  Signs (below s && above t || above s && below t)
        (at_zero s && possible t || possible s && at_zero t)
        (above s && above t || below s && below t).

Definition plus s t :=
  Signs (below s && possible t || possible s && below t)
        (at_zero s && at_zero t || below s && above t || above s && below t)
        (above s && possible t || possible s && above t).

Lemma has_possible s x : has s x -> possible s = true.
Proof. now destruct s as [[] [] []]. Qed.

Lemma has_meet s t x : has s x -> has t x -> has (meet s t) x.
Proof. destruct s as [[] [] []], t as [[] [] []]; simpl; lra. Qed.

Lemma has_join s t x : has s x \/ has t x -> has (join s t) x.
Proof. destruct s as [[] [] []], t as [[] [] []]; simpl; lra. Qed.

Lemma has_within s t x : has s x -> within s t = true -> has t x.
Proof. destruct s as [[] [] []], t as [[] [] []]; try discriminate; simpl; lra. Qed.

Lemma has_or_not s x : has s x \/ has (others s) x.
Proof. destruct s as [[] [] []]; simpl; lra. Qed.

Lemma has_not_both s x : has s x -> has (others s) x -> False.
Proof. destruct s as [[] [] []]; simpl; lra. Qed.

Lemma has_opposite s x : has s x -> has (opposite s) (- x).
Proof. destruct s as [[] [] []]; simpl; lra. Qed.

Lemma has_plus s t x y : has s x -> has t y -> has (plus s t) (x + y).
Proof. destruct s as [[] [] []], t as [[] [] []]; simpl; lra. Qed.

Lemma has_times s t x y : has s x -> has t y -> has (times s t) (x * y).
Proof. destruct s as [[] [] []], t as [[] [] []]; simpl; try tauto; nra. Qed.

Lemma has_inverse s x : has s x -> has s (/ x).
Proof. apply has_like; [apply Rinv_lt_0_compat|intros ->; apply Rinv_0|apply Rinv_0_lt_compat]. Qed.

Fixpoint powered s n :=
  match n with O => Positive | 1%nat => s | S (S m) => times (squared s) (powered s m) end.

Lemma has_power s x n : has s x -> has (powered s n) (x ^ n).
Proof.
  intro H; enough (has (powered s n) (x ^ n) /\ has (powered s (S n)) (x ^ S n)) by tauto.
  induction n as [|n [IH IH']]; split; trivial.
  - simpl; lra.
  - now rewrite pow_1.
  - replace (x ^ S (S n)) with (x * x * x ^ n) by (simpl; ring). apply has_times; trivial.
    clear IH IH'; destruct s as [[] [] []]; simpl in *; try tauto; nra.
Qed.

(** * What is known *)

Definition Signed v s e := has s (value v e).

Definition fact := (signs * expr)%type.

Inductive Known (v : point) : list fact -> Prop :=
  | nothing : Known v []
  | also {s e facts} : Signed v s e -> Known v facts -> Known v ((s, e) :: facts).
Arguments also {v s e facts}.

Lemma signed_equal {v s a b} : Equal v a b -> Signed v s b -> Signed v s a.
Proof. unfold Signed; now intros ->. Qed.

Lemma signed_kept {i v w s e} : Agree i v w -> Signed v s e -> free_of i e = true -> Signed w s e.
Proof. intros A H F; unfold Signed; now rewrite (value_kept _ A). Qed.

Lemma equal_by_sign {v a b} : Signed v Zero (a - b) -> Equal v a b.
Proof. unfold Signed, Equal; simpl; lra. Qed.

Lemma sign_by_equal {v a b} : Equal v a b -> Signed v Zero (a - b).
Proof. unfold Signed, Equal; simpl; lra. Qed.

Fixpoint looked_up (facts : list fact) e :=
  match facts with
  | [] => AnySign
  | (s, a) :: rest => if same a e then meet s (looked_up rest e) else looked_up rest e
  end.

Fixpoint signs_of facts e :=
  meet (looked_up facts e)
    match e with
    | Int Z0 => Zero | Int (Zpos _) => Positive | Int (Zneg _) => Negative
    | Un Neg a => opposite (signs_of facts a)
    | Un Inv a => signs_of facts a
    | Un (Pow n) a => powered (signs_of facts a) n
    | Bin Add a b => plus (signs_of facts a) (signs_of facts b)
    | Bin Sub a b => plus (signs_of facts a) (opposite (signs_of facts b))
    | Bin (Mul | Div) a b => times (signs_of facts a) (signs_of facts b)
    | _ => AnySign
    end.

Lemma looked_up_right {v facts} e : Known v facts -> Signed v (looked_up facts e) e.
Proof.
  induction 1 as [|s a rest]; simpl; [easy|].
  destruct (same a e) eqn:E; trivial. apply same_equal in E as ->. now apply has_meet.
Qed.

Lemma signs_of_right {v facts} e : Known v facts -> Signed v (signs_of facts e) e.
Proof.
  intro K; induction e as [z| |f a IH|f a IHa b IHb];
    (apply has_meet; [now apply looked_up_right|]); fold signs_of; try easy.
  - destruct z; simpl; trivial; now apply IZR_lt.
  - destruct f; try easy; [now apply has_opposite|now apply has_inverse|now apply has_power].
  - destruct f; try easy; [apply has_plus..|apply has_times|apply has_times];
      auto using has_opposite, has_inverse.
Qed.

(* For each choice of signs for the formulas in [open], a fact fails or [e] has one of the signs [s]. *)
Fixpoint in_each_case (open : list expr) facts s e :=
  match open with
  | [] => within (signs_of facts e) s || existsb (fun f => negb (possible (signs_of facts (snd f)))) facts
  | a :: rest => forallb (fun t => in_each_case rest ((t, a) :: facts) s e) [Negative; Zero; Positive]
  end.

Lemma by_signs {v facts} open {s e} : Known v facts -> in_each_case open facts s e = true -> Signed v s e.
Proof.
  revert facts; induction open as [|a rest IH]; intros facts K; simpl.
  - intros [H|(f & _ & H)%existsb_exists]%orb_prop.
    + exact (has_within _ _ _ (signs_of_right e K) H).
    + now rewrite (has_possible _ _ (signs_of_right (snd f) K)) in H.
  - rewrite !andb_true_iff; intros (N & Z & P & _).
    destruct (Rtotal_order (value v a) 0) as [|[]]; [revert N|revert Z|revert P]; apply IH; now constructor.
Qed.

(** * Whole numbers *)

Definition Whole v e := exists z, value v e = IZR z.

(* Whether it is a polynomial with whole coefficients, in formulas that are listed. *)
Fixpoint integral wholes e :=
  existsb (same e) wholes ||
  match e with
  | Int _ => true
  | Un (Neg | Pow _) a => integral wholes a
  | Bin (Add | Sub | Mul) a b => integral wholes a && integral wholes b
  | _ => false
  end.

Inductive Wholes (v : point) : list expr -> Prop :=
  | no_wholes : Wholes v []
  | also_whole {e wholes} : Whole v e -> Wholes v wholes -> Wholes v (e :: wholes).
Arguments also_whole {v e wholes}.

Lemma by_integrality {v wholes e} : Wholes v wholes -> integral wholes e = true -> Whole v e.
Proof.
  intro W. assert (L : forall e, existsb (same e) wholes = true -> Whole v e).
  { induction W; simpl; [easy|]. intros a [->%same_equal|]%orb_prop; auto. }
  induction e as [z| |f a IH|f a IHa b IHb]; cbn [integral]; intros [|H]%orb_prop; auto; try easy.
  - now exists z.
  - destruct f; try easy; destruct (IH H) as [z Z]; unfold Whole; simpl; rewrite Z, <- ?opp_IZR, ?pow_IZR; eauto.
  - destruct f; try easy; apply andb_prop in H as [[y Y]%IHa [z Z]%IHb]; unfold Whole; simpl;
      rewrite Y, Z, <- ?plus_IZR, <- ?minus_IZR, <- ?mult_IZR; eauto.
Qed.

Lemma rounding {v wholes e} : Wholes v wholes -> Signed v Positive (e + Int 1) -> integral wholes e = true ->
  Signed v Nonnegative e.
Proof.
  intros W H [z Z]%(by_integrality W); revert H; unfold Signed; simpl; rewrite Z, <- plus_IZR.
  intros H%lt_IZR; apply IZR_le; lia.
Qed.

(** * Claims *)

Inductive relation := Less | AtMost | Same | Different | Greater.
Inductive claim :=
  | Truth | Falsity | IsWhole (e : expr) | Has (s : signs) (e : expr) | Compare (r : relation) (a b : expr)
  | Not (c : claim) | And (c d : claim) | Or (c d : claim) | Implies (c d : claim).

Definition related r x y :=
  match r with
  | Less => x < y | AtMost => x <= y | Same => x = y | Different => x <> y | Greater => x > y
  end.

Definition relation_signs r :=
  match r with
  | Less => Negative | AtMost => Nonpositive | Same => Zero
  | Different => Nonzero | Greater => Positive
  end.

Lemma related_signs r x y : related r x y <-> has (relation_signs r) (x - y).
Proof. destruct r; simpl; lra. Qed.

Fixpoint Holds v c : Prop :=
  match c with
  | Truth => True | Falsity => False
  | IsWhole e => Whole v e
  | Has s e => Signed v s e
  | Compare r a b => related r (value v a) (value v b)
  | Not c => ~ Holds v c
  | And c d => Holds v c /\ Holds v d
  | Or c d => Holds v c \/ Holds v d
  | Implies c d => Holds v c -> Holds v d
  end.

(* Whether the facts show at a glance that the claim has this truth value. *)
Fixpoint shown facts (truth : bool) c :=
  let side s := if truth then s else others s in
  match c with
  | Truth => truth | Falsity => negb truth
  | IsWhole e => truth && integral [] e
  | Has s e => within (signs_of facts e) (side s)
  | Compare r a b => within (signs_of facts (a - b)) (side (relation_signs r))
  | Not c => shown facts (negb truth) c
  | And c d => (if truth then andb else orb) (shown facts truth c) (shown facts truth d)
  | Or c d => (if truth then orb else andb) (shown facts truth c) (shown facts truth d)
  | Implies c d => (if truth then orb else andb) (shown facts (negb truth) c) (shown facts truth d)
  end.

Lemma shown_right {v facts} c : Known v facts ->
  (shown facts true c = true -> Holds v c) /\ (shown facts false c = true -> ~ Holds v c).
Proof.
  intro K. pose proof (fun e s => has_within _ s _ (signs_of_right e K)) as W.
  induction c as [| |e|s e|r a b| | | |]; cbn [shown Holds negb andb];
    [..|split; [apply by_integrality, no_wholes|easy]| | | | | |];
    rewrite ?andb_true_iff, ?orb_true_iff, ?related_signs; try tauto; try easy;
    (split; intros H%W; [exact H|intro H'; exact (has_not_both _ _ H' H)]).
Qed.

(* In the comparison of a statement with the value of a claim, the claim is to be unfolded first. *)
Strategy expand [Holds related value unary_value binary_value point_of].

Lemma evident {v facts c} : Known v facts -> shown facts true c = true -> Holds v c.
Proof. intro K; apply (shown_right c K). Qed.

Lemma by_contradiction {v e c} : Signed v NoSign e -> Holds v c.
Proof. intros []. Qed.

Lemma by_cases {v} s e {c} : (Signed v s e -> Holds v c) -> (Signed v (others s) e -> Holds v c) -> Holds v c.
Proof. destruct (has_or_not s (value v e)); auto. Qed.

Lemma both {v c d} : Holds v c -> Holds v d -> Holds v (And c d).
Proof. now split. Qed.
Lemma former {v c d} : Holds v (And c d) -> Holds v c.
Proof. now intros []. Qed.
Lemma latter {v c d} : Holds v (And c d) -> Holds v d.
Proof. now intros []. Qed.
Lemma detached {v c d} : Holds v (Implies c d) -> Holds v c -> Holds v d.
Proof. trivial. Qed.

Lemma as_signed {v s e} : Holds v (Has s e) -> Signed v s e.
Proof. trivial. Qed.
Lemma as_equal {v a b} : Holds v (Compare Same a b) -> Equal v a b.
Proof. trivial. Qed.
Lemma as_whole {v e} : Holds v (IsWhole e) -> Whole v e.
Proof. trivial. Qed.
Lemma compared {v r a b} : Holds v (Compare r a b) -> Signed v (relation_signs r) (a - b).
Proof. apply related_signs. Qed.

Fixpoint claim_free_of i c :=
  match c with
  | Truth | Falsity => true
  | IsWhole e | Has _ e => free_of i e
  | Compare _ a b => free_of i a && free_of i b
  | Not c => claim_free_of i c
  | And c d | Or c d | Implies c d => claim_free_of i c && claim_free_of i d
  end.

Lemma claim_kept {i v w} c : Agree i v w -> claim_free_of i c = true -> Holds w c <-> Holds v c.
Proof.
  intro A; induction c; simpl; unfold Signed, Whole; rewrite ?andb_true_iff; try tauto.
  1, 2: intro; now rewrite (value_kept _ A).
  intros []; now rewrite !(value_kept _ A).
Qed.

Lemma holds_kept {i v w c} : Agree i v w -> Holds v c -> claim_free_of i c = true -> Holds w c.
Proof. intros A H F; now apply (claim_kept c A F). Qed.

(* An unused variable may name any quantity. *)
Lemma by_naming {v} i e {c} :
  (forall w, Agree i v w -> Equal w (Var i) e -> Holds w c) -> free_of i e && claim_free_of i c = true -> Holds v c.
Proof.
  intros H [E C]%andb_prop. pose proof (moved_agrees v i (value v e)) as A.
  apply (claim_kept c A C), H; trivial. unfold Equal; simpl. now rewrite moved_at, value_moved.
Qed.
