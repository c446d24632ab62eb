(** Interval arithmetic in rationals, and rational bounds on the values of functions. *)
From Coq Require Import Reals Lra Psatz List QArith Qreals Qround Bool.
From OTCheck Require Import Lambert RealFormulas RealSigns RealIdentities RealFunctions RealCircular.
Import ListNotations.
Local Open Scope R_scope.

Definition number (c : Q) : expr := Int (Qnum c) / Int (Zpos (Qden c)).

Lemma Q2R_0 : Q2R 0 = 0.
Proof. unfold Q2R; simpl; lra. Qed.
Lemma Q2R_1 : Q2R 1 = 1.
Proof. unfold Q2R; simpl; lra. Qed.

Lemma Q_order c d : BoolSpec (Q2R c <= Q2R d) (Q2R d < Q2R c) (Qle_bool c d).
Proof.
  destruct (Qle_bool c d) eqn:E; constructor; [now apply Qle_Rle, Qle_bool_iff|].
  apply Qlt_Rlt, Qnot_le_lt; rewrite <- Qle_bool_iff; now rewrite E.
Qed.

Lemma Q_at_most c d : Qle_bool c d = true -> Q2R c <= Q2R d.
Proof. now destruct (Q_order c d). Qed.

(* Takes each comparison of rationals in turn, and leaves goals about reals. *)
Ltac in_reals :=
  repeat match goal with |- context [Qle_bool ?c ?d] => destruct (Q_order c d) end;
  cbn -[Qred Qplus Qmult Qopp] in *;
  repeat rewrite ?Q2R_reduced, ?Q2R_plus, ?Q2R_mult, ?Q2R_opp, ?Q2R_0, ?Q2R_1 in *.

(** * Intervals *)

(* An upper bound, which may be missing. An interval is one for −x and one for x. *)
Definition bound := option Q.
Definition interval := (bound * bound)%type.
Definition under (b : bound) x := match b with Some c => x <= Q2R c | None => True end.
Definition inside (i : interval) x := under (fst i) (- x) /\ under (snd i) x.

Definition line : interval := (None, None).
Definition exactly c : interval := (Some (- c)%Q, Some c).
Definition flipped (i : interval) : interval := (snd i, fst i).

Definition lesser (a b : bound) :=
  match a, b with Some c, Some d => if Qle_bool c d then a else b | None, _ => b | _, None => a end.
Definition greater (a b : bound) :=
  match a, b with Some c, Some d => if Qle_bool c d then b else a | _, _ => None end.
Definition bound_sum (a b : bound) := match a, b with Some c, Some d => Some (Qred (c + d)) | _, _ => None end.
Definition at_most_zero (b : bound) := match b with Some c => Qle_bool c 0 | None => false end.

(* A bound on x · y, for x ≥ 0 in the interval and y under the bound. *)
Definition bound_product (i : interval) (b : bound) : bound :=
  match b, i with
  | None, (_, high) => if at_most_zero high then Some 0%Q else None
  | Some d, (low, high) =>
      if Qle_bool d 0
      then match low with Some c => if Qle_bool c 0 then Some (Qred (- c * d)) else Some 0%Q | None => Some 0%Q end
      else match high with Some c => Some (Qred (c * d)) | None => None end
  end.

Definition product_above (i j : interval) : bound :=
  if at_most_zero (fst i) then bound_product i (snd j)
  else if at_most_zero (snd i) then bound_product (flipped i) (fst j)
  else greater (bound_product i (snd j)) (bound_product (flipped i) (fst j)).

Definition interval_meet (i j : interval) : interval := (lesser (fst i) (fst j), lesser (snd i) (snd j)).
Definition interval_sum (i j : interval) : interval := (bound_sum (fst i) (fst j), bound_sum (snd i) (snd j)).
Definition interval_product (i j : interval) : interval := (product_above i (flipped j), product_above i j).
Definition interval_square i := interval_meet (interval_product i i) (Some 0%Q, None).

Fixpoint interval_power i n :=
  match n with O => exactly 1 | 1%nat => i | S (S m) => interval_product (interval_square i) (interval_power i m) end.

Lemma inside_exactly c : inside (exactly c) (Q2R c).
Proof. unfold inside; in_reals; lra. Qed.

Lemma inside_flipped i x : inside i x -> inside (flipped i) (- x).
Proof. unfold inside; simpl; rewrite Ropp_involutive; tauto. Qed.

Lemma inside_meet i j x : inside i x -> inside j x -> inside (interval_meet i j) x.
Proof.
  assert (L : forall a b y, under a y -> under b y -> under (lesser a b) y) by (intros [] []; simpl; intro; in_reals; lra).
  intros [] []; split; now apply L.
Qed.

Lemma inside_sum i j x y : inside i x -> inside j y -> inside (interval_sum i j) (x + y).
Proof. destruct i as [[] []], j as [[] []]; unfold inside; in_reals; lra. Qed.

Lemma under_product i b x y : 0 <= x -> inside i x -> under b y -> under (bound_product i b) (x * y).
Proof.
  destruct i as [[l|] [h|]], b as [d|]; unfold inside, bound_product, at_most_zero; in_reals; trivial; intros X [] Y;
    try nra; try (replace x with 0 by lra; lra).
  all: apply (Rle_trans _ (x * Q2R d)); nra.
Qed.

Lemma under_at_most_zero b x : under b x -> at_most_zero b = true -> x <= 0.
Proof. destruct b; [|easy]. intros H L%Q_at_most; in_reals; lra. Qed.

Lemma under_product_above i j x y : inside i x -> inside j y -> under (product_above i j) (x * y).
Proof.
  intros I [Low High]; pose proof (fun X => under_product i _ x y X I High) as P.
  pose proof (fun X => under_product _ _ _ _ X (inside_flipped _ _ I) Low) as N. rewrite Rmult_opp_opp in N.
  destruct I as [L H]; unfold product_above.
  destruct (at_most_zero (fst i)) eqn:A; [apply P; apply (under_at_most_zero _ _ L) in A; lra|].
  destruct (at_most_zero (snd i)) eqn:B; [apply N; apply (under_at_most_zero _ _ H) in B; lra|].
  revert P N; destruct (bound_product i _), (bound_product (flipped i) _); simpl; trivial. in_reals; lra.
Qed.

Lemma inside_product i j x y : inside i x -> inside j y -> inside (interval_product i j) (x * y).
Proof. split; [rewrite Ropp_mult_distr_r|]; apply under_product_above; auto using inside_flipped. Qed.

Lemma inside_power i x n : inside i x -> inside (interval_power i n) (x ^ n).
Proof.
  intro I; enough (inside (interval_power i n) (x ^ n) /\ inside (interval_power i (S n)) (x ^ S n)) by tauto.
  induction n as [|n [IH IH']]; split; trivial.
  - simpl; rewrite <- Q2R_1; apply inside_exactly.
  - now rewrite pow_1.
  - replace (x ^ S (S n)) with (x * x * x ^ n) by (simpl; ring). apply inside_product; trivial.
    apply inside_meet; [now apply inside_product|]. unfold inside; in_reals; nra.
Qed.

(** * Enclosures of formulas *)

Definition of_signs s : interval := (if below s then None else Some 0%Q, if above s then None else Some 0%Q).

Definition below_zero (b : bound) := match b with Some c => negb (Qle_bool 0 c) | None => false end.
Definition signs_in (i : interval) :=
  Signs (negb (at_most_zero (fst i))) (negb (below_zero (fst i) || below_zero (snd i))) (negb (at_most_zero (snd i))).

Lemma inside_of_signs s x : has s x -> inside (of_signs s) x.
Proof. destruct s as [[] [] []]; unfold inside; in_reals; lra. Qed.

Lemma has_signs_in i x : inside i x -> has (signs_in i) x.
Proof. destruct i as [[] []]; unfold inside, signs_in, at_most_zero, below_zero; cbn [fst snd]; in_reals; lra. Qed.

(* What a fact on e, or on e minus a number, says of e. *)
Definition told e (f : fact) :=
  if same (snd f) e then of_signs (fst f) else
  match snd f with
  | Bin Sub a (Bin Div (Int p) (Int (Zpos q))) =>
      if same a e then interval_sum (of_signs (fst f)) (exactly (p # q)) else line
  | _ => line
  end.

Fixpoint enclosure facts e : interval :=
  fold_right (fun f => interval_meet (told e f))
    match e with
    | Int z => exactly (z # 1)
    | Bin Div (Int p) (Int (Zpos q)) => exactly (p # q)
    | Un Neg a => flipped (enclosure facts a)
    | Un (Pow n) a => interval_power (enclosure facts a) n
    | Bin Add a b => interval_sum (enclosure facts a) (enclosure facts b)
    | Bin Sub a b => interval_sum (enclosure facts a) (flipped (enclosure facts b))
    | Bin Mul a b => interval_product (enclosure facts a) (enclosure facts b)
    | _ => line
    end facts.

Lemma told_right v s a e : Signed v s a -> inside (told e (s, a)) (value v e).
Proof.
  intros H%inside_of_signs; unfold told; cbn [fst snd]. destruct (same a e) eqn:E; [now apply same_equal in E as <-|].
  clear E; destruct a as [| | |[] a [| | |[] [p| | |] [[|q|]| | |]]]; try easy.
  destruct (same a e) eqn:E; [apply same_equal in E as <-|easy].
  replace (value v a) with (value v (a - number (p # q)) + Q2R (p # q)) by (unfold Q2R; simpl; lra).
  apply inside_sum; [exact H|apply inside_exactly].
Qed.

Lemma enclosure_right {v facts} e : Known v facts -> inside (enclosure facts e) (value v e).
Proof.
  intro K. assert (T : forall e i, inside i (value v e) ->
    inside (fold_right (fun f => interval_meet (told e f)) i facts) (value v e)).
  { induction K; intros; simpl; auto using inside_meet, told_right. }
  induction e as [z| |f a IH|f a IHa b IHb]; apply T; fold enclosure; try easy.
  - replace (value v (Int z)) with (Q2R (z # 1)) by (unfold Q2R; simpl; lra). apply inside_exactly.
  - destruct f; try easy; [now apply inside_flipped|now apply inside_power].
  - destruct f; try easy; [apply inside_sum..|apply inside_product|]; auto using inside_flipped.
    destruct a as [p| | |], b as [[|q|]| | |]; try easy. apply (inside_exactly (p # q)).
Qed.

Lemma by_intervals {v facts s e} : Known v facts -> within (signs_in (enclosure facts e)) s = true -> Signed v s e.
Proof. intro K; apply has_within, has_signs_in, enclosure_right, K. Qed.

(** * Bounds on exp *)

(* exp x ≥ (1 + x/2ⁿ)^(2ⁿ). The result is in units of 2⁻ᵇ, and each square is rounded down. *)
Fixpoint exp_units (b : Z) (n : nat) (x : Z) : Z :=
  match n with
  | O => Z.max 0 (2 ^ b + x)
  | S m => let y := exp_units b m (Z.shiftr x 1) in Z.shiftr (y * y) b
  end.

Lemma shiftr_below x b : (0 <= b)%Z -> IZR (Z.shiftr x b) * IZR (2 ^ b) <= IZR x.
Proof.
  intro; rewrite <- mult_IZR, Z.shiftr_div_pow2, Z.mul_comm by trivial. now apply IZR_le, Z.mul_div_le, Z.pow_pos_nonneg.
Qed.

Lemma exp_units_right b n : (0 <= b)%Z -> forall x y, IZR x <= y * IZR (2 ^ b) ->
  0 <= IZR (exp_units b n x) <= exp y * IZR (2 ^ b).
Proof.
  intro B; assert (U : 0 < IZR (2 ^ b)) by now apply IZR_lt, Z.pow_pos_nonneg.
  induction n as [|n IH]; intros x y L; cbn [exp_units].
  - split; [apply IZR_le; lia|]. pose proof (exp_pos y); pose proof (exp_ineq1_le y).
    apply Z.max_case; rewrite ?plus_IZR; nra.
  - pose proof (shiftr_below x 1 ltac:(lia)) as Half. change (2 ^ 1)%Z with 2%Z in Half.
    destruct (IH (Z.shiftr x 1) (y / 2)) as [P Q]; [lra|]. set (z := exp_units _ _ _) in *.
    split; [apply IZR_le, Z.shiftr_nonneg; nia|]. apply (Rmult_le_reg_r _ _ _ U).
    eapply Rle_trans; [now apply shiftr_below|]. replace y with (y / 2 + y / 2) by lra. rewrite exp_plus, mult_IZR; nra.
Qed.

Definition exp_floor (x : Q) : Q :=
  let b := (100 + 2 * Z.abs (Qfloor x))%Z in exp_units b 48 (Qfloor (x * inject_Z (2 ^ b))) # Z.to_pos (2 ^ b).

Lemma Q2R_integer z : Q2R (inject_Z z) = IZR z.
Proof. unfold Q2R; simpl; lra. Qed.

Lemma exp_floor_right x : Q2R (exp_floor x) <= exp (Q2R x).
Proof.
  unfold exp_floor; set (b := (100 + _)%Z). assert (B : (0 <= b)%Z) by lia. clearbody b; generalize 48%nat; intro n.
  assert (P : (0 < 2 ^ b)%Z) by now apply Z.pow_pos_nonneg.
  unfold Q2R at 1; cbn [Qnum Qden]. rewrite Z2Pos.id by trivial. apply IZR_lt in P.
  apply (Rmult_le_reg_r _ _ _ P). rewrite Rmult_assoc, Rinv_l, Rmult_1_r by lra.
  apply exp_units_right; trivial. rewrite <- !Q2R_integer, <- Q2R_mult. apply Qle_Rle, Qfloor_le.
Qed.

Definition exp_ceiling x : bound := let y := exp_floor (- x) in if Qle_bool y 0 then None else Some (/ y)%Q.

Lemma exp_ceiling_right x : under (exp_ceiling x) (exp (Q2R x)).
Proof.
  unfold exp_ceiling; pose proof (exp_floor_right (- x)) as H; set (y := exp_floor _) in *; clearbody y.
  destruct (Q_order y 0) as [|P]; simpl; trivial. rewrite Q2R_0 in P; rewrite Q2R_opp, exp_Ropp in H.
  rewrite Q2R_inv by (intros E%Qeq_eqR; rewrite Q2R_0 in E; lra).
  rewrite <- (Rinv_inv (exp _)); now apply Rinv_le_contravar.
Qed.

(** * Bounds on increasing functions *)

Definition exp_interval x : interval := (Some (- exp_floor x)%Q, exp_ceiling x).

Lemma inside_exp x : inside (exp_interval x) (exp (Q2R x)).
Proof.
  split; [|apply exp_ceiling_right]. cbn [fst exp_interval under]; rewrite Q2R_opp. pose proof (exp_floor_right x); lra.
Qed.

(* Whether all of the interval is at most c, or at least c. *)
Definition up_to (i : interval) c := match snd i with Some d => Qle_bool d c | None => false end.
Definition down_to i c := up_to (flipped i) (- c).

Lemma up_to_right i c x : inside i x -> up_to i c = true -> x <= Q2R c.
Proof. destruct i as [l []]; [|easy]. intros [_ H] L%Q_at_most; simpl in H; lra. Qed.

Lemma down_to_right i c x : inside i x -> down_to i c = true -> Q2R c <= x.
Proof. intros I%inside_flipped L%(up_to_right _ _ _ I). rewrite Q2R_opp in L; lra. Qed.

Fixpoint Q_power c n : Q := match n with O => 1 | S m => c * Q_power c m end.

Lemma Q2R_power c n : Q2R (Q_power c n) = Q2R c ^ n.
Proof. induction n as [|n IH]; [apply Q2R_1|]. simpl; now rewrite Q2R_mult, IH. Qed.

(* Whether y ≤ f(u) for all u ≥ x, and whether f(u) ≤ y for all u ≤ x in the domain. *)
Definition is_floor f x y :=
  match f with
  | Exp => down_to (exp_interval x) y
  | Ln => up_to (exp_interval y) x
  | Lambert => up_to (interval_product (exactly y) (exp_interval y)) x
  | Root (Zpos p) q => Qle_bool 0 x && Qle_bool (Q_power y (Pos.to_nat q)) (Q_power x (Pos.to_nat p))
  | _ => false
  end.

Definition is_ceiling f x y :=
  match f with
  | Exp => up_to (exp_interval x) y
  | Ln => down_to (exp_interval y) x
  | Lambert => Qle_bool (-1 # 1) y && down_to (interval_product (exactly y) (exp_interval y)) x
  | Root (Zpos p) q => Qle_bool 0 y && Qle_bool (Q_power x (Pos.to_nat p)) (Q_power y (Pos.to_nat q))
  | _ => false
  end.

Definition domain f := match f with Ln => Positive | Root _ _ => Nonnegative | _ => AnySign end.

Lemma exp_monotone x y : x <= y -> exp x <= exp y.
Proof. intros [H%exp_increasing| ->]; lra. Qed.

Lemma exp_reflects x y : exp x <= exp y -> x <= y.
Proof. pose proof (exp_increasing y x); lra. Qed.

Lemma power_reflects x y n : 0 <= y -> x ^ Pos.to_nat n <= y ^ Pos.to_nat n -> x <= y.
Proof.
  intros Y H; apply Rnot_lt_le; intro L. destruct (Pos2Nat.is_succ n) as [m E]; rewrite E in H; simpl in H.
  pose proof (pow_incr y x m); pose proof (pow_lt x m); pose proof (pow_le y m Y). nra.
Qed.

Lemma root_raised p q x : 0 <= x -> unary_value (Root (Zpos p) q) x ^ Pos.to_nat q = x ^ Pos.to_nat p.
Proof.
  intros [X| <-]; simpl; [|rewrite power_of_other, !pow_i; trivial using Pos2Nat.is_pos; lra].
  rewrite power_of_positive by trivial. rewrite <- (exp_ln x X) at 2. rewrite !exp_times_nat, !INR_positive.
  pose proof (IZR_positive q); f_equal; field; lra.
Qed.

Lemma value_number v c : value v (number c) = Q2R c.
Proof. reflexivity. Qed.

Lemma function_floor {v a} f x y : Signed v Nonnegative (a - number x) -> is_floor f x y = true ->
  Signed v Nonnegative (Un f a - number y).
Proof.
  unfold Signed; cbn [value binary_value has Nonnegative]; rewrite !value_number. intro A.
  destruct f as [| | |[]| | | | | | | | | | | | |]; try discriminate; cbn [is_floor].
  - intros [X%Q_at_most L%Q_at_most]%andb_prop. rewrite Q2R_0, !Q2R_power in *.
    apply Rge_le, Rge_minus, Rle_ge, (power_reflects _ _ q); [apply (root_nonnegative v)|].
    rewrite root_raised by lra. eapply Rle_trans; [exact L|apply pow_incr; lra].
  - intros L%(down_to_right _ _ _ (inside_exp x)). pose proof (exp_monotone (Q2R x) (value v a)); simpl; lra.
  - intros L%(up_to_right _ _ _ (inside_exp y)). pose proof (exp_pos (Q2R y)).
    apply Rge_le, Rge_minus, Rle_ge, exp_reflects; simpl; rewrite exp_ln; lra.
  - intros L%(up_to_right _ _ _ (inside_product _ _ _ _ (inside_exactly y) (inside_exp y))).
    pose proof (lambert_above (value v a) (Q2R y)); simpl; lra.
Qed.

Lemma function_ceiling {v a} f x y : Signed v (domain f) a -> Signed v Nonpositive (a - number x) ->
  is_ceiling f x y = true -> Signed v Nonpositive (Un f a - number y).
Proof.
  unfold Signed; cbn [value binary_value has Nonpositive]; rewrite !value_number. intros D A.
  destruct f as [| | |[]| | | | | | | | | | | | |]; try discriminate; cbn [is_ceiling]; simpl in D.
  - intros [Y%Q_at_most L%Q_at_most]%andb_prop. rewrite Q2R_0, !Q2R_power in *.
    apply Rle_minus, (power_reflects _ _ q); trivial.
    rewrite root_raised by lra. eapply Rle_trans; [|exact L]. apply pow_incr; lra.
  - intros L%(up_to_right _ _ _ (inside_exp x)). pose proof (exp_monotone (value v a) (Q2R x)); simpl; lra.
  - intros L%(down_to_right _ _ _ (inside_exp y)). apply Rle_minus, exp_reflects; simpl; rewrite exp_ln; lra.
  - intros [Y%Q_at_most L%(down_to_right _ _ _ (inside_product _ _ _ _ (inside_exactly y) (inside_exp y)))]%andb_prop.
    unfold Q2R at 1 in Y; simpl in Y. pose proof (lambert_below (value v a) (Q2R y)); simpl; lra.
Qed.

(* The inverse decreases on each side of 0. *)
Lemma inverse_bound {v s a} x : Signed v Positive (a * number x) -> Signed v s (a - number x) ->
  Signed v (opposite s) (Un Inv a - Un Inv (number x)).
Proof.
  unfold Signed; cbn [value binary_value unary_value has Positive]; rewrite !value_number; intros P S%has_opposite.
  replace (/ value v a - / Q2R x) with (- (value v a - Q2R x) * / (value v a * Q2R x)) by (field; nra).
  apply Rinv_0_lt_compat in P. revert S; apply has_like; nra.
Qed.

(** * Bounds on the sine *)

Fixpoint Q_factorial n : Q := match n with O => 1 | S m => inject_Z (Z.of_nat n) * Q_factorial m end.

Lemma Q2R_factorial n : Q2R (Q_factorial n) = INR (Factorial.fact n).
Proof.
  induction n as [|n IH]; [apply Q2R_1|]. cbn [Q_factorial].
  now rewrite Q2R_mult, Q2R_integer, <- INR_IZR_INZ, IH, <- mult_INR.
Qed.

Definition sine_term x i : Q := Q_power (-1 # 1) i * (Q_power x (2 * i + 1) / Q_factorial (2 * i + 1)).
Fixpoint sine_sum x n : Q := match n with O => sine_term x 0 | S m => Qred (sine_sum x m + sine_term x n) end.

Lemma Q2R_sine_sum x n : Q2R (sine_sum x n) = sin_approx (Q2R x) n.
Proof.
  assert (T : forall i, Q2R (sine_term x i) = sin_term (Q2R x) i).
  { intro; unfold sine_term, sin_term. rewrite Q2R_mult, Q2R_div, !Q2R_power, Q2R_factorial.
    - do 2 f_equal; apply (Q2R_integer (-1)).
    - intros E%Qeq_eqR; rewrite Q2R_factorial, Q2R_0 in E. now apply INR_fact_neq_0 in E. }
  unfold sin_approx; induction n as [|n IH]; cbn [sine_sum sum_f_R0]; now rewrite ?Q2R_reduced, ?Q2R_plus, ?IH, T.
Qed.

(* Taylor's polynomials, of degree 11 and 13. *)
Definition sine_floor x : Q := if Qle_bool 0 x then sine_sum x (2 * 2 + 1) else - sine_sum (- x) (2 * (2 + 1)).

Lemma sine_floor_right x : -4 <= Q2R x <= 4 -> Q2R (sine_floor x) <= sin (Q2R x).
Proof.
  intro; unfold sine_floor; destruct (Q_order 0 x); rewrite Q2R_0, ?Q2R_opp, Q2R_sine_sum, ?Q2R_opp in *.
  - apply pre_sin_bound; lra.
  - pose proof (pre_sin_bound (- Q2R x) 2) as B; rewrite sin_neg in B; lra.
Qed.

(* The sine is at least sin x from x to π − x. *)
Lemma sine_bound {v a} x y : Signed v Nonnegative (a - number x) -> Signed v Nonnegative (pi - a - number x) ->
  Qle_bool (-157 # 100) x && Qle_bool y (sine_floor x) = true -> Signed v Nonnegative (Un Sin a - number y).
Proof.
  unfold Signed; cbn [value unary_value binary_value has Nonnegative]; rewrite !value_number, acos_minus_one.
  intros A B [X%Q_at_most Y%Q_at_most]%andb_prop. unfold Q2R at 1 in X; simpl in X.
  pose proof pi_digits; pose proof (sine_floor_right x). set (u := value v a) in *.
  pose proof (sin_incr_1 (Q2R x) u); pose proof (sin_incr_1 (Q2R x) (PI - u)); pose proof (sin_PI_x u). lra.
Qed.

(** * Bounds on u ln u *)

Lemma bound_passed {v s a b c} : Signed v s (a - b) -> Signed v s (b - c) -> Signed v (plus s s) (a - c).
Proof. intros A B; generalize (has_plus _ _ _ _ A B); apply has_like; simpl; lra. Qed.

Lemma xlogx_floor {v a c} : Signed v Nonnegative a -> Signed v Positive c ->
  Signed v Nonnegative (Un XLogX a - (a * (Un Ln c + Int 1) - c)).
Proof.
  unfolded; generalize (value v a) (value v c); intros x y [X| <-] Y; [|lra].
  pose proof (exp_ineq1_le (ln y - ln x)) as H. unfold Rminus in H; rewrite exp_plus, exp_Ropp, !exp_ln in H by trivial.
  assert (x * (y * / x) = y) by (field; lra). nra.
Qed.

Lemma xlogx_ceiling {v a c} : Signed v Nonnegative a -> Signed v Nonpositive (a - c) ->
  Signed v Nonpositive (Un XLogX a - a * Un Ln c).
Proof.
  unfolded; generalize (value v a) (value v c); intros x y [X| <-] Y; [|lra].
  assert (ln x <= ln y) by (apply exp_reflects; rewrite !exp_ln; lra). nra.
Qed.
