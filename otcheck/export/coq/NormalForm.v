(** The normal form of polynomials with nested sums, deltas, sizes and draws. This file only
    computes. Normaliser.v proves that each function keeps the value. *)

From Coq Require Import QArith Qreals Permutation Bool.
From OTCheck Require Import Sums Signs.
Open Scope R_scope.

(** An index is the number of its set, which is its sort, and a name. *)
Definition index := (nat * N)%type.

(** A factor is a symbol by its number, or the size, a delta or a draw of a sort. *)
Inductive head := Symbol (k : nat) | Size (s : nat) | Delta (s : nat) | Draw (s : nat).

Record factor := Factor { head_of : head; is_inverted : bool; indices : list index }.

Inductive expression :=
  | Whole (z : Z)
  | Fraction (z : Z) (p : positive)
  | Add (a b : expression)
  | Sub (a b : expression)
  | Mul (a b : expression)
  | Opp (a : expression)
  | Sum (i : index) (a : expression)
  | Entry (f : factor).

Definition Index (s : nat) (n : N) : index := (s, n).

Definition index_eqb (i j : index) :=
  if N.eqb (snd i) (snd j) then Nat.eqb (fst i) (fst j) else false.

Fixpoint list_eqb {A} (e : A -> A -> bool) l m :=
  match l, m with
  | [], [] => true
  | x :: l, y :: m => if e x y then list_eqb e l m else false
  | _, _ => false
  end.

Definition head_eqb a b :=
  match a, b with
  | Symbol a, Symbol b | Size a, Size b | Delta a, Delta b | Draw a, Draw b => Nat.eqb a b
  | _, _ => false
  end.

Definition factor_eqb f g :=
  if head_eqb (head_of f) (head_of g) then
    if eqb (is_inverted f) (is_inverted g) then list_eqb index_eqb (indices f) (indices g)
    else false
  else false.

Lemma index_eqb_spec i j : reflect (i = j) (index_eqb i j).
Proof.
  destruct i as [a b], j as [c d]; unfold index_eqb; simpl.
  destruct (N.eqb_spec b d), (Nat.eqb_spec a c); constructor; congruence.
Qed.

Lemma index_eqb_eq i j : index_eqb i j = true -> i = j.
Proof. now destruct (index_eqb_spec i j). Qed.

Lemma index_eqb_refl i : index_eqb i i = true.
Proof. now destruct (index_eqb_spec i i). Qed.

Lemma list_eqb_eq A (e : A -> A -> bool) :
  (forall x y, e x y = true -> x = y) -> forall l m, list_eqb e l m = true -> l = m.
Proof.
  intros H; induction l; destruct m; simpl; try easy. destruct (e a a0) eqn:E; try easy.
  intro; f_equal; auto.
Qed.

Lemma factor_eqb_eq f g : factor_eqb f g = true -> f = g.
Proof.
  destruct f as [a b c], g as [d e h]; unfold factor_eqb; simpl.
  destruct (head_eqb a d) eqn:E, (eqb b e) eqn:G; try easy. intro H. f_equal.
  destruct a, d; try easy; f_equal; now apply Nat.eqb_eq. now apply eqb_prop.
  now apply (list_eqb_eq _ _ index_eqb_eq).
Qed.

(** The first item that passes a test, and the others. *)
Fixpoint extract {A} (p : A -> bool) l :=
  match l with
  | [] => None
  | x :: l =>
      if p x then Some (x, l)
      else match extract p l with Some (y, m) => Some (y, x :: m) | None => None end
  end.

Lemma extract_spec A (p : A -> bool) l :
  forall x m, extract p l = Some (x, m) -> p x = true /\ Permutation l (x :: m).
Proof.
  induction l; simpl; try easy. intros x m. destruct (p a) eqn:E. now intros [= <- <-].
  destruct (extract p l) as [[y k]|]; try easy. intros [= <- <-]. destruct (IHl y k eq_refl).
  split; auto. rewrite H0; apply perm_swap.
Qed.

Definition occurs i fs := existsb (fun f => existsb (fun j => index_eqb j i) (indices f)) fs.

Definition rename (i : index) (n : N) :=
  map (fun f => Factor (head_of f) (is_inverted f)
  (map (fun j => if index_eqb j i then (fst i, n) else j) (indices f))).

(** The summed indices, and the factors. *)
Definition monomial := (list index * list factor)%type.

Definition term := (Q * monomial)%type.

Definition term_mul (a b : term) : term :=
  (fst a * fst b, (fst (snd b) ++ fst (snd a), snd (snd a) ++ snd (snd b)))%Q.

Definition term_opp (a : term) : term := (- fst a, snd a)%Q.

(** Multiplies out, and moves the sums to the front. *)
Fixpoint expand e : list term :=
  match e with
  | Whole z => [(z # 1, ([], []))]
  | Fraction z p => [(z # p, ([], []))]
  | Add a b => expand a ++ expand b
  | Sub a b => expand a ++ map term_opp (expand b)
  | Opp a => map term_opp (expand a)
  | Mul a b => let m := expand b in flat_map (fun s => map (term_mul s) m) (expand a)
  | Sum i a => map (fun t : term => (fst t, (fst (snd t) ++ [i], snd (snd t)))) (expand a)
  | Entry f => [(1%Q, ([], [f]))]
  end.

Definition apart (a b : term) := forallb (fun i => negb (occurs i (snd (snd b)))) (fst (snd a)).

(** That is right if no sum captures an index of another factor, which is checked here. *)
Fixpoint well_formed e :=
  match e with
  | Add a b | Sub a b => well_formed a && well_formed b
  | Opp a | Sum _ a => well_formed a
  | Mul a b =>
      let m := expand b in
      well_formed a && well_formed b &&
      forallb (fun s => forallb (fun t => apart s t && apart t s) m) (expand a)
  | _ => true
  end.

Definition delta_factor s a b := Factor (Delta s) false [(s, a); (s, b)].

(** One use of the delta of [a] and [b]: [b] is summed away, or else replaced by [a] in the other
    factors. *)
Definition tie s a b bs fs : monomial :=
  match extract (index_eqb (s, b)) bs with
  | Some (_, r) => (r, rename (s, b) a fs)
  | None => (bs, rename (s, b) a fs ++ [delta_factor s a b])
  end.

Definition is_delta f := match head_of f with Delta _ => true | _ => false end.

Definition contract_one (m : monomial) : monomial :=
  let (bs, fs) := m in
  match extract is_delta fs with
  | Some (Factor (Delta s) _ [(_, a); (_, b)] as f, r) =>
      if factor_eqb f (delta_factor s a b) then
        if N.eqb a b then (bs, r)
        else if (if existsb (index_eqb (s, b)) bs then true
                 else if existsb (index_eqb (s, a)) bs then false else N.ltb a b)
        then tie s a b bs r
        else tie s b a bs r
      else m
  | _ => m
  end.

(** A sum over an index that occurs nowhere is the size of its set. *)
Definition sum_unused (m : monomial) : monomial :=
  let (bs, fs) := m in
  match extract (fun i => negb (occurs i fs)) bs with
  Some (i, r) => (r, Factor (Size (fst i)) false [] :: fs) | None => m end.

(** This is 1 if the tuple [a] has the point [x], of the sort [s], in its place [b]. *)
Definition draw_factor s a b x := Factor (Draw s) false [a; b; (s, x)].

Definition as_draw f :=
  match f with
  | Factor (Draw s) _ [a; b; (_, x)] => if factor_eqb f (draw_factor s a b x) then Some (s, a, b, x)
    else None
  | _ => None
  end.

Definition point_of f := match indices f with [_; _; (_, x)] => x | _ => 0%N end.

(** Two draws at one place say that their points are equal. *)
Fixpoint drawn_twice fs :=
  match fs with [] => [] | f :: r => match as_draw f with None => f :: drawn_twice r
  | Some (s, a, b, x) => match extract (fun g => factor_eqb g (draw_factor s a b (point_of g))) r
  with Some (g, q) => f :: delta_factor s x (point_of g) :: q
  | None => f :: drawn_twice r end end end.

Definition is_draw f := match head_of f with Draw _ => true | _ => false end.

(** A tuple has exactly one point in each place. *)
Definition sum_lone_draw (i : index) (m : monomial) : monomial :=
  match extract (fun f => occurs i [f]) (snd m), extract (index_eqb i) (fst m) with
  | Some (f, r), Some (_, bs) => match as_draw f with
  Some (s, a, b, x) => if index_eqb i (s, x) && negb (occurs i r || index_eqb a i || index_eqb b i)
  then (bs, r) else m | None => m end | _, _ => m end.

Definition sum_lone_draws (m : monomial) := fold_right sum_lone_draw m (fst m).

Definition contract (m : monomial) := Nat.iter (length (filter is_delta (snd m))) contract_one m.

Definition merge_draws (m : monomial) := contract (fst m, drawn_twice (snd m)).

(** The order only chooses among equal forms. Nothing is proved of it. *)
Fixpoint list_compare {A} (c : A -> A -> comparison) l m :=
  match l, m with [], [] => Eq | [], _ => Lt | _, [] => Gt
  | x :: l, y :: m => match c x y with Eq => list_compare c l m | r => r end end.

Definition index_compare (i j : index) :=
  match N.compare (snd i) (snd j) with
  | Eq => Nat.compare (fst i) (fst j)
  | r => r
  end.

Definition head_key f :=
  match head_of f with Symbol k => [0; k; Nat.b2n (is_inverted f)]
  | Size k => [1; k; Nat.b2n (is_inverted f)] | Delta k => [2; k] | Draw k => [3; k] end%nat.

Definition factor_compare f g :=
  match list_compare Nat.compare (head_key f) (head_key g) with
  | Eq => list_compare index_compare (indices f) (indices g)
  | r => r
  end.

Fixpoint insert f l :=
  match l with [] => [f] | g :: m => match factor_compare f g with Gt => g :: insert f m
  | _ => f :: l end end.

Definition is_among (summed : list index) i := existsb (index_eqb i) summed.

(** The factors that have the index [i], with a mark for it and a blank for other summed ones. *)
Definition surroundings summed fs i :=
  let masked j :=
    (fst j, if index_eqb j i then 1 else if is_among summed j then 0 else snd j + 2)%N in
  fold_right (fun f => insert (Factor (head_of f) (is_inverted f) (map masked (indices f)))) []
    (filter (fun f => occurs i [f]) fs).

(** The summed indices with the least surroundings. Neighbours of a named index go first. *)
Definition next_indices summed fs :=
  let named := filter (fun f => negb (forallb (is_among summed) (indices f))) fs in
  let near := match filter (fun i => occurs i named) summed with [] => summed | l => l end in
  snd (fold_right (fun i (best : list factor * list index) =>
    let own := surroundings summed fs i in
    match snd best, list_compare factor_compare own (fst best) with
    | [], _ | _, Lt => (own, [i])
    | _, Eq => (own, i :: snd best)
    | _, Gt => best
    end) ([], []) near).

(** The orders in which a walk along the factors may meet the summed indices, whatever their names
    are. There are few, even for a long product of matrices. *)
Fixpoint walks steps k summed fs : list (list index) :=
  match steps with
  | S (S _ as steps) =>
    flat_map (fun i =>
      let others := filter (fun j => negb (index_eqb i j)) summed in
      map (cons i) (walks steps (N.succ k) others (rename i k fs))) (next_indices summed fs)
  | _ => [summed]
  end.

Fixpoint renumber k (o : list index) (m : monomial) : monomial :=
  match o with [] => (fst m, fold_right insert [] (snd m))
  | i :: o => match extract (index_eqb i) (fst m) with
  Some (_, r) => if occurs (fst i, k) (snd m) then m
  else renumber (N.succ k) o ((fst i, k) :: r, rename i k (snd m)) | None => m end end.

Definition least (a b : monomial) :=
  match list_compare factor_compare (snd a) (snd b) with
  | Gt => b
  | _ => a
  end.

Definition least_naming (m : monomial) :=
  match walks (length (fst m)) 10000 (fst m) (snd m) with
  | [] => m
  | first :: others =>
    fold_right (fun o => least (renumber 10000 o m)) (renumber 10000 first m) others
  end.

Fixpoint add_term (t : term) (l : list term) :=
  match l with
  | [] => [t]
  | u :: l => if (if list_eqb factor_eqb (snd (snd t)) (snd (snd u)) then
    list_eqb index_eqb (fst (snd t)) (fst (snd u)) else false) then
    (Qred (fst t + fst u), snd u) :: l else u :: add_term t l
  end.

Section Signs.
Variable signs : list sign.

Definition factor_sign f :=
  match head_of f with
  | Symbol k => nth k signs AnySign
  | Size _ => Positive
  | _ => NonNegative
  end.

(** A positive factor cancels against its reciprocal. *)
Definition cancel_one f l :=
  if sign_implies (factor_sign f) Positive then
  match extract (factor_eqb (Factor (head_of f) (negb (is_inverted f)) (indices f))) l with
  Some (_, r) => r | None => f :: l end else f :: l.

Definition cancel (m : monomial) : monomial := (fst m, fold_right cancel_one [] (snd m)).

Definition simplify (m : monomial) := let n :=
  length (filter is_draw (snd m)) in
  least_naming (cancel (Nat.iter (length (fst m)) sum_unused
  (Nat.iter n sum_lone_draws (cancel (Nat.iter n merge_draws (contract m)))))).

Fixpoint product_sign l :=
  match l with [] => Positive | f :: l => if sign_implies (factor_sign f) NonNegative then
  sign_mul (factor_sign f) (product_sign l) else match l with
  g :: m => if factor_eqb f g then sign_mul NonNegative (product_sign m) else AnySign
  | [] => AnySign end end.

Definition rational_sign (q : Q) :=
  match Qnum q with
  | Z0 => Zero
  | Zpos _ => Positive
  | _ => AnySign
  end.

Definition term_sign (t : term) :=
  sign_mul (rational_sign (fst t)) (sign_sum (product_sign (snd (snd t)))).

Definition normal_form e :=
  fold_right (fun t : term => add_term (fst t, simplify (snd t))) [] (expand e).

(** Whether the signs of the terms of the normal form show the sign [k]. *)
Definition check k e :=
  well_formed e && sign_implies (fold_right (fun t => sign_add (term_sign t)) Zero (normal_form e))
  k.

End Signs.
