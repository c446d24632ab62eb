(** Identities between quotients of polynomials, in variables, function values and roots.

   A formula is multiplied out, with each part that is no sum or product as an unknown. Inverses and
   powers of roots are then eliminated one after the other, and what is left must be 0. *)
From Coq Require Import Reals Lra Psatz List QArith Qreals Bool.
From OTCheck Require Import RealFormulas RealSigns.
Import ListNotations.
Local Open Scope R_scope.

Definition monomial := list expr.
Definition polynomial := list (Q * monomial).

Fixpoint compare_factors (m n : monomial) :=
  match m, n with
  | [], [] => Eq | [], _ => Lt | _, [] => Gt
  | a :: m, b :: n => RealFormulas.compare a b then_by compare_factors m n
  end.

(* By degree first, so that multiplying by a monomial keeps the order. *)
Definition compare_monomials (m n : monomial) := Nat.compare (length m) (length n) then_by compare_factors m n.

Fixpoint with_factor a (m : monomial) :=
  match m with
  | [] => [a]
  | b :: rest => match RealFormulas.compare a b with Gt => b :: with_factor a rest | _ => a :: m end
  end.

Fixpoint add (p : polynomial) : polynomial -> polynomial :=
  match p with
  | [] => fun q => q
  | (c, m) :: p' => fix add_p q :=
      match q with
      | [] => p
      | (d, n) :: q' =>
          match compare_monomials m n with
          | Lt => (c, m) :: add p' q
          | Gt => (d, n) :: add_p q'
          | Eq => let e := Qred (c + d) in if Qeq_bool e 0 then add p' q' else (e, m) :: add p' q'
          end
      end
  end.

Definition scaled c m (p : polynomial) : polynomial :=
  map (fun t => (Qred (c * fst t), fold_right with_factor (snd t) m)) p.
Definition multiply (p q : polynomial) := fold_right (fun t => add (scaled (fst t) (snd t) q)) [] p.
Definition constant c : polynomial := if Qeq_bool c 0 then [] else [(c, [])].
Definition unknown e : polynomial := [(1%Q, [e])].
Definition negated := scaled (-1 # 1) [].
Definition inverted e := match e with Int (Zpos n) => constant (1 # n) | _ => unknown (Un Inv e) end.

Fixpoint expanded e : polynomial :=
  match e with
  | Int z => constant (z # 1)
  | Un Neg a => negated (expanded a)
  | Un Inv a => inverted a
  | Un (Pow n) a => Nat.iter n (multiply (expanded a)) (constant 1)
  | Bin Add a b => add (expanded a) (expanded b)
  | Bin Sub a b => add (expanded a) (negated (expanded b))
  | Bin Mul a b => multiply (expanded a) (expanded b)
  | Bin Div a b => multiply (expanded a) (inverted b)
  | _ => unknown e
  end.

(* The monomial divided by aⁿ, if it has that factor. *)
Fixpoint divided a n (m : monomial) : option monomial :=
  match n, m with
  | O, _ => Some m
  | _, [] => None
  | S k, b :: rest => if same a b then divided a k rest else option_map (cons b) (divided a n rest)
  end.

(* The remainder and the quotient by aⁿ. *)
Fixpoint division a n (p : polynomial) : polynomial * polynomial :=
  match p with
  | [] => ([], [])
  | (c, m) :: rest =>
      let (r, q) := division a n rest in
      match divided a n m with Some m' => (r, (c, m') :: q) | None => ((c, m) :: r, q) end
  end.

(* Given that aⁿ · d = u and d ≠ 0, a polynomial without aⁿ that is 0 only if [p] is. *)
Fixpoint eliminated (rounds : nat) a n d u p :=
  match rounds, division a n p with
  | O, _ | _, (_, []) => p
  | S k, (r, q) => eliminated k a n d u (add (multiply d r) (multiply u q))
  end.

Inductive elimination := Divisor (e : expr) | Radicand (n : positive) (e : expr).

Definition eliminate p rule :=
  match rule with
  | Divisor e => eliminated 200 (Un Inv e) 1 (expanded e) (constant 1) p
  | Radicand n e => eliminated 200 (Un (Root 1 n) e) (Pos.to_nat n) (constant 1) (expanded e) p
  end.

Definition identical rules a b :=
  match fold_left eliminate rules (expanded (a - b)) with [] => true | _ => false end.

Inductive Allowed (v : point) : list elimination -> Prop :=
  | no_more : Allowed v []
  | divisor {e rules} : Signed v Nonzero e -> Allowed v rules -> Allowed v (Divisor e :: rules)
  | radicand n {e rules} : Signed v Nonnegative e -> Allowed v rules -> Allowed v (Radicand n e :: rules).
Arguments divisor {v e rules}.
Arguments radicand {v} n {e rules}.

Lemma exp_times_nat n x : exp x ^ n = exp (INR n * x).
Proof.
  induction n as [|n IH]; [simpl; now rewrite Rmult_0_l, exp_0|].
  rewrite S_INR; simpl; rewrite IH, <- exp_plus; f_equal; ring.
Qed.

Lemma INR_positive n : INR (Pos.to_nat n) = IZR (Zpos n).
Proof. now rewrite INR_IZR_INZ, positive_nat_Z. Qed.

Lemma IZR_positive n : 0 < IZR (Zpos n).
Proof. now apply IZR_lt. Qed.

Lemma root_power n x : 0 <= x -> positive_power x (1 / IZR (Zpos n)) ^ Pos.to_nat n = x.
Proof.
  intro; unfold positive_power; pose proof (IZR_positive n); destruct (Rlt_dec 0 x).
  - rewrite exp_times_nat, INR_positive. rewrite <- (exp_ln x) at 2 by trivial. f_equal; field; lra.
  - rewrite pow_i by apply Pos2Nat.is_pos; lra.
Qed.

Section Soundness.
Variable v : point.

Fixpoint product (m : monomial) := match m with [] => 1 | a :: m => value v a * product m end.
Fixpoint total (p : polynomial) := match p with [] => 0 | (c, m) :: p => Q2R c * product m + total p end.

Lemma Q2R_reduced c : Q2R (Qred c) = Q2R c.
Proof. apply Qeq_eqR, Qred_correct. Qed.

Lemma Q2R_zero c : Qeq_bool c 0 = true -> Q2R c = 0.
Proof. intros ->%Qeq_bool_eq%Qeq_eqR; unfold Q2R; simpl; lra. Qed.

Lemma compare_monomials_equal m n : compare_monomials m n = Eq -> m = n.
Proof.
  intros [_ H]%then_by_equal; revert n H; induction m as [|a m IH]; intros [|b n]; try easy.
  now intros [->%compare_equal ->%IH]%then_by_equal.
Qed.

Lemma total_add p : forall q, total (add p q) = total p + total q.
Proof.
  induction p as [|[c m] p IHp]; intro q; [simpl; ring|].
  induction q as [|[d n] q IHq]; [simpl; ring|]. cbn -[Qred] in *.
  destruct (compare_monomials m n) eqn:E.
  - apply compare_monomials_equal in E as ->. destruct (Qeq_bool _ 0) eqn:Z.
    + apply Q2R_zero in Z; rewrite Q2R_reduced, Q2R_plus in Z. rewrite IHp; nra.
    + cbn -[Qred]; rewrite IHp, Q2R_reduced, Q2R_plus; ring.
  - simpl; rewrite IHp; simpl; ring.
  - cbn -[Qred]; rewrite IHq; ring.
Qed.

Lemma product_with_factor a m : product (with_factor a m) = value v a * product m.
Proof. induction m as [|b m IH]; trivial; simpl. destruct (RealFormulas.compare a b); simpl; rewrite ?IH; ring. Qed.

Lemma total_scaled c m p : total (scaled c m p) = Q2R c * product m * total p.
Proof.
  assert (M : forall n, product (fold_right with_factor n m) = product m * product n).
  { intro; induction m as [|a m IH]; simpl; rewrite ?product_with_factor, ?IH; ring. }
  unfold scaled; induction p as [|[d n] p IH]; cbn -[Qred]; rewrite ?IH, ?M, ?Q2R_reduced, ?Q2R_mult; ring.
Qed.

Lemma total_multiply p q : total (multiply p q) = total p * total q.
Proof. induction p as [|[c m] p IH]; simpl; rewrite ?total_add, ?total_scaled, ?IH; ring. Qed.

Lemma total_constant c : total (constant c) = Q2R c.
Proof. unfold constant; destruct (Qeq_bool c 0) eqn:Z; [now rewrite Q2R_zero|simpl; ring]. Qed.

Lemma total_one : total (constant 1) = 1.
Proof. rewrite total_constant; unfold Q2R; simpl; lra. Qed.

Lemma total_unknown e : total (unknown e) = value v e.
Proof. simpl; unfold Q2R; simpl; lra. Qed.

Lemma total_negated p : total (negated p) = - total p.
Proof. unfold negated; rewrite total_scaled; unfold Q2R; simpl; lra. Qed.

Lemma total_inverted e : total (inverted e) = / value v e.
Proof.
  destruct e as [[]| | |]; try apply total_unknown.
  unfold inverted; rewrite total_constant; apply Rmult_1_l.
Qed.

Lemma total_expanded e : total (expanded e) = value v e.
Proof.
  induction e as [z| |[] a IH|[] a IHa b IHb]; try apply total_unknown; cbn [expanded];
    rewrite ?total_add, ?total_multiply, ?total_negated, ?total_inverted, ?IH, ?IHa, ?IHb; trivial.
  - rewrite total_constant; unfold Q2R; simpl; lra.
  - induction n as [|n IHn]; [apply total_one|]. simpl in *; now rewrite total_multiply, IH, IHn.
Qed.

Lemma product_divided a m : forall n m', divided a n m = Some m' -> product m = value v a ^ n * product m'.
Proof.
  induction m as [|b m IH]; intros [|n] m'; simpl; try easy; try (intros [= <-]; simpl; ring).
  destruct (same a b) eqn:E.
  - apply same_equal in E as ->. intros ->%IH; ring.
  - destruct (divided a (S n) m) eqn:D; [|easy]. intros [= <-]. rewrite (IH _ _ D); simpl; ring.
Qed.

Lemma total_division a n p : total p = total (fst (division a n p)) + value v a ^ n * total (snd (division a n p)).
Proof.
  induction p as [|[c m] p IH]; simpl; [ring|]. rewrite IH; destruct (division a n p).
  destruct (divided a n m) eqn:D; [rewrite (product_divided _ _ _ _ D)|]; simpl; ring.
Qed.

Lemma total_eliminated a n d u rounds : total d <> 0 -> value v a ^ n * total d = total u ->
  forall p, total (eliminated rounds a n d u p) = 0 -> total p = 0.
Proof.
  intros D E; induction rounds as [|k IH]; intro p; simpl; trivial.
  pose proof (total_division a n p) as T. destruct (division a n p) as [r [|t q]]; trivial.
  intros H%IH. rewrite total_add, !total_multiply, <- E in H. cbn [fst snd] in T.
  apply (Rmult_eq_reg_l (total d)); trivial. rewrite T; lra.
Qed.

Lemma total_eliminate rules : Allowed v rules -> forall p, total (fold_left eliminate rules p) = 0 -> total p = 0.
Proof.
  induction 1 as [|e rules H _ IH|n e rules H _ IH]; intro p; trivial; cbn [fold_left]; intros T%IH;
    revert T; apply total_eliminated; rewrite ?total_one, ?total_expanded; trivial.
  all: try lra. { simpl; now field. } rewrite Rmult_1_r; now apply root_power.
Qed.
End Soundness.

Lemma by_algebra {v rules a b} : Allowed v rules -> identical rules a b = true -> Equal v a b.
Proof.
  unfold identical; intros A H. apply Rminus_diag_uniq. change (value v (a - b) = 0).
  rewrite <- total_expanded. apply (total_eliminate v rules A). now destruct (fold_left _ _ _).
Qed.
