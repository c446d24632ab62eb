(** Formulas in a few real variables, as data, and their values.

   A proof by the method `reals` computes with formulas. Its theorem does not mention them: the value
   of a formula unfolds to the ordinary expression of the statement. *)
From Coq Require Import Reals Lra List ZArith Bool.
From OTCheck Require Import Lambert.
From OTCheck Require Quotients Exponentials Smooth.
Import ListNotations.
Local Open Scope R_scope.

(* [Root p q] is the power p/q, and [XLogX] is u ln u. The last four are as statements write them.
   They are rewritten in terms of the others. *)
Inductive unary :=
  | Neg | Inv | Pow (n : nat) | Root (p : Z) (q : positive)
  | Exp | Ln | XLogX | Lambert | Sin | Cos | Atan | Asin | Acos
  | Sqrt | NthRoot (n : nat) | Abs | LambertW.
Inductive binary := Add | Sub | Mul | Div | Max | Min | Power.
Inductive expr := Int (z : Z) | Var (i : nat) | Un (f : unary) (a : expr) | Bin (f : binary) (a b : expr).

Declare Scope expr_scope.
Delimit Scope expr_scope with E.
Bind Scope expr_scope with expr.
Infix "+" := (Bin Add) : expr_scope.
Infix "-" := (Bin Sub) : expr_scope.
Infix "*" := (Bin Mul) : expr_scope.
Infix "/" := (Bin Div) : expr_scope.

(* x to the power c, for x > 0. It is 0 elsewhere. *)
Definition positive_power (x c : R) := if Rlt_dec 0 x then exp (c * ln x) else 0.

Definition unary_value f x :=
  match f with
  | Neg => - x | Inv => / x | Pow n => x ^ n | Root p q => positive_power x (IZR p / IZR (Zpos q))
  | Exp => exp x | Ln => ln x | XLogX => x * ln x | Sqrt => sqrt x | Abs => Rabs x
  | Lambert => lambert x | Sin => sin x | Cos => cos x | Atan => atan x | Asin => asin x | Acos => acos x
  | NthRoot n => Quotients.root n x | LambertW => Smooth.lambertw x
  end.

Definition binary_value f x y :=
  match f with
  | Add => x + y | Sub => x - y | Mul => x * y | Div => x / y
  | Max => Rmax x y | Min => Rmin x y | Power => Exponentials.real_power x y
  end.

Definition point := nat -> R.
Definition point_of (values : list R) : point := fun i => nth i values 0.

Fixpoint value (v : point) e : R :=
  match e with
  | Int z => IZR z
  | Var i => v i
  | Un f a => unary_value f (value v a)
  | Bin f a b => binary_value f (value v a) (value v b)
  end.

(** * An order on formulas. All that is proved of it is that it tells different formulas apart. *)

Notation "c 'then_by' d" := (match c with Eq => d | Lt => Lt | Gt => Gt end) (at level 60, only parsing).

Definition unary_rank f : Z :=
  match f with
  | Neg => 0 | Inv => 1 | Pow _ => 2 | Root _ _ => 3 | Exp => 4 | Ln => 5 | XLogX => 6 | Sqrt => 7
  | Abs => 8 | Lambert => 9 | Sin => 10 | Cos => 11 | Atan => 12 | Asin => 13 | Acos => 14
  | NthRoot _ => 15 | LambertW => 16
  end.
Definition binary_rank f : Z :=
  match f with Add => 0 | Sub => 1 | Mul => 2 | Div => 3 | Max => 4 | Min => 5 | Power => 6 end.
Definition rank e : Z := match e with Int _ => 0 | Var _ => 1 | Un _ _ => 2 | Bin _ _ _ => 3 end.

Definition compare_unary f g :=
  match f, g with
  | Pow m, Pow n | NthRoot m, NthRoot n => Nat.compare m n
  | Root p q, Root r s => Z.compare p r then_by Pos.compare q s
  | _, _ => Z.compare (unary_rank f) (unary_rank g)
  end.

Fixpoint compare e e' :=
  match e, e' with
  | Int y, Int z => Z.compare y z
  | Var i, Var j => Nat.compare i j
  | Un f a, Un g b => compare_unary f g then_by compare a b
  | Bin f a b, Bin g c d => Z.compare (binary_rank f) (binary_rank g) then_by (compare a c then_by compare b d)
  | _, _ => Z.compare (rank e) (rank e')
  end.

Lemma then_by_equal c d : (c then_by d) = Eq -> c = Eq /\ d = Eq.
Proof. now destruct c. Qed.

Lemma compare_unary_equal f g : compare_unary f g = Eq -> f = g.
Proof.
  destruct f, g; try easy; simpl.
  - now intros ->%Nat.compare_eq.
  - now intros [->%Z.compare_eq ->%Pos.compare_eq]%then_by_equal.
  - now intros ->%Nat.compare_eq.
Qed.

Lemma compare_equal e : forall e', compare e e' = Eq -> e = e'.
Proof.
  induction e as [y|i|f a IH|f a IHa b IHb]; intros [z|j|g c|g c d]; try easy; simpl.
  - now intros ->%Z.compare_eq.
  - now intros ->%Nat.compare_eq.
  - now intros [->%compare_unary_equal ->%IH]%then_by_equal.
  - intros [H [->%IHa ->%IHb]%then_by_equal]%then_by_equal. now destruct f, g.
Qed.

Definition same a b := match compare a b with Eq => true | _ => false end.

Lemma same_equal a b : same a b = true -> a = b.
Proof. unfold same; destruct (compare a b) eqn:E; try easy. intro; now apply compare_equal. Qed.

(** * Equal values *)

Definition Equal v a b := value v a = value v b.

Lemma equal_refl v a : Equal v a a.
Proof. reflexivity. Qed.
Lemma equal_sym {v a b} : Equal v a b -> Equal v b a.
Proof. now unfold Equal. Qed.
Lemma equal_trans {v a b c} : Equal v a b -> Equal v b c -> Equal v a c.
Proof. unfold Equal; congruence. Qed.
Lemma equal_unary {v} f {a b} : Equal v a b -> Equal v (Un f a) (Un f b).
Proof. unfold Equal; simpl; congruence. Qed.
Lemma equal_binary {v} f {a b c d} : Equal v a b -> Equal v c d -> Equal v (Bin f a c) (Bin f b d).
Proof. unfold Equal; simpl; congruence. Qed.

(** * Changing one variable *)

Fixpoint free_of i e :=
  match e with
  | Int _ => true
  | Var j => negb (j =? i)%nat
  | Un _ a => free_of i a
  | Bin _ a b => free_of i a && free_of i b
  end.

Fixpoint substitute i c e :=
  match e with
  | Int _ => e
  | Var j => if (j =? i)%nat then c else e
  | Un f a => Un f (substitute i c a)
  | Bin f a b => Bin f (substitute i c a) (substitute i c b)
  end.

Definition moved (v : point) i t : point := fun j => if (j =? i)%nat then t else v j.

(* The point [w] differs from [v] at most in the variable [i]. *)
Definition Agree i (v w : point) := forall j, (j =? i)%nat = false -> w j = v j.

Lemma moved_agrees v i t : Agree i v (moved v i t).
Proof. intros j H; unfold moved; now rewrite H. Qed.

Lemma moved_at v i t : moved v i t i = t.
Proof. unfold moved; now rewrite Nat.eqb_refl. Qed.

Lemma value_kept {i v w} e : Agree i v w -> free_of i e = true -> value w e = value v e.
Proof.
  intro A; induction e as [|j|f a IH|f a IHa b IHb]; simpl; trivial.
  - intros H%negb_true_iff; auto.
  - intro; now rewrite IH.
  - intros []%andb_prop; now rewrite IHa, IHb.
Qed.

Lemma value_moved v i t e : free_of i e = true -> value (moved v i t) e = value v e.
Proof. apply value_kept, moved_agrees. Qed.

Lemma value_unmoved v i e : value (moved v i (v i)) e = value v e.
Proof. induction e as [|j| |]; simpl; try congruence. unfold moved; destruct (Nat.eqb_spec j i); congruence. Qed.

Lemma value_substitute v i c e : value v (substitute i c e) = value (moved v i (value v c)) e.
Proof. induction e as [|j| |]; simpl; try congruence. unfold moved; now destruct (j =? i)%nat. Qed.

Lemma equal_kept {i v w a b} : Agree i v w -> Equal v a b -> free_of i (a - b) = true -> Equal w a b.
Proof. intros A H []%andb_prop; unfold Equal; now rewrite !(value_kept _ A). Qed.

(* Ends a step whose last premise is a computation. The kernel runs it at [Qed]. *)
Ltac computed := vm_cast_no_check (eq_refl true).
