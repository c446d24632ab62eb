(** The laws by which function values are brought to normal form, and the signs of those values. *)
From Coq Require Import Reals Lra Psatz List ZArith Bool.
From OTCheck Require Import Lambert RealFormulas RealSigns RealIdentities.
Local Open Scope R_scope.

Ltac unfolded := unfold Equal, Signed; cbn [value unary_value binary_value has Positive Negative Zero Nonzero Nonnegative Nonpositive].

Definition whole_power a k := if (k <? 0)%Z then Un (Pow (Z.abs_nat k)) (Un Inv a) else Un (Pow (Z.abs_nat k)) a.

Lemma whole_power_positive v a k : 0 < value v a -> value v (whole_power a k) = exp (IZR k * ln (value v a)).
Proof.
  intro A; unfold whole_power; destruct (Z.ltb_spec k 0); simpl; rewrite <- (exp_ln _ A) at 1;
    rewrite <- ?exp_Ropp, exp_times_nat, INR_IZR_INZ, Zabs2Nat.id_abs; f_equal.
  - rewrite Z.abs_neq, opp_IZR by lia; ring.
  - now rewrite Z.abs_eq.
Qed.

Lemma whole_power_zero v a k : value v a = 0 -> k <> 0%Z -> value v (whole_power a k) = 0.
Proof. intros A K; unfold whole_power; destruct (k <? 0)%Z; simpl; rewrite A, ?Rinv_0; apply pow_i; lia. Qed.

Lemma power_of_positive x c : 0 < x -> positive_power x c = exp (c * ln x).
Proof. unfold positive_power; now destruct (Rlt_dec 0 x). Qed.

Lemma power_of_other x c : x <= 0 -> positive_power x c = 0.
Proof. unfold positive_power; destruct (Rlt_dec 0 x); lra. Qed.

(** * Roots *)

Lemma sqrt_is_root v a : Equal v (Un Sqrt a) (Un (Root 1 2) a).
Proof.
  unfolded; destruct (Rlt_le_dec 0 (value v a)).
  - rewrite power_of_positive, <- Rpower_sqrt by trivial. unfold Rpower; f_equal; lra.
  - now rewrite power_of_other, sqrt_neg_0.
Qed.

Lemma nth_root_is_root v q a : Equal v (Un (NthRoot (Pos.to_nat q)) a) (Un (Root 1 q) a).
Proof.
  unfolded; unfold Quotients.root, positive_power; rewrite INR_positive. destruct (Rlt_dec _ _); f_equal; lra.
Qed.

Lemma root_of_zero v p q : Equal v (Un (Root p q) (Int 0)) (Int 0).
Proof. apply power_of_other, Rle_refl. Qed.

Lemma root_of_one v p q : Equal v (Un (Root p q) (Int 1)) (Int 1).
Proof. unfolded; rewrite power_of_positive, ln_1, Rmult_0_r by lra; apply exp_0. Qed.

Lemma inverse_of_root v p q a : Equal v (Un Inv (Un (Root p q) a)) (Un (Root (- p) q) a).
Proof.
  unfolded; unfold positive_power; destruct (Rlt_dec _ _); [|apply Rinv_0].
  rewrite <- exp_Ropp, opp_IZR; f_equal; lra.
Qed.

Lemma root_of_product {v a b} p q k : Signed v Nonnegative a -> Signed v Nonnegative b -> negb (k =? 0)%Z = true ->
  Equal v (Un (Root p q) (whole_power a k * b)) (Un (Root (p * k) q) a * Un (Root p q) b).
Proof.
  unfolded; intros [A|A] [B|B] K%negb_true_iff%Z.eqb_neq.
  2, 4: rewrite <- B, Rmult_0_r, (power_of_other 0); lra.
  2: rewrite whole_power_zero, <- A, Rmult_0_l, !(power_of_other 0); auto; lra.
  rewrite whole_power_positive, !power_of_positive, ln_mult, ln_exp, <- exp_plus, mult_IZR;
    auto using exp_pos, Rmult_lt_0_compat. f_equal; lra.
Qed.

(* The exponent p/q is k + n · r/s. *)
Lemma root_split {v a} p q k n r s : Signed v Nonnegative a ->
  negb (p =? 0)%Z && (p * Zpos s =? (k * Zpos s + Z.of_nat n * r) * Zpos q)%Z = true ->
  Equal v (Un (Root p q) a) (whole_power a k * Un (Pow n) (Un (Root r s) a)).
Proof.
  unfolded; intros [A|A] [P%negb_true_iff%Z.eqb_neq E%Z.eqb_eq]%andb_prop.
  - rewrite whole_power_positive, !power_of_positive, exp_times_nat, <- exp_plus by trivial.
    apply (f_equal IZR) in E. rewrite !mult_IZR, plus_IZR, !mult_IZR, <- INR_IZR_INZ in E.
    pose proof (IZR_positive q); pose proof (IZR_positive s).
    replace (IZR p) with (IZR p * IZR (Zpos s) / IZR (Zpos s)) by (field; lra). rewrite E; f_equal; field; lra.
  - rewrite !power_of_other by lra. destruct n; [rewrite whole_power_zero; auto; [lra|nia]|simpl; ring].
Qed.

Lemma root_nonnegative v p q a : Signed v Nonnegative (Un (Root p q) a).
Proof. unfolded; unfold positive_power; destruct (Rlt_dec _ _); [left; apply exp_pos|lra]. Qed.

Lemma root_sign {v s a} p q : Signed v Nonnegative a -> Signed v s a -> Signed v s (Un (Root p q) a).
Proof.
  unfolded; intro A; apply has_like; intro; [lra|apply power_of_other; lra|].
  rewrite power_of_positive by trivial; apply exp_pos.
Qed.

(** * Powers with any exponent *)

Lemma Int_part_whole k : Int_part (IZR k) = k.
Proof. unfold Int_part; rewrite <- (up_tech (IZR k) k); [lia|lra|rewrite plus_IZR; lra]. Qed.

Ltac by_definition :=
  unfolded; unfold Exponentials.real_power, Arithmetic.branch;
  repeat destruct (ClassicalDescription.excluded_middle_informative _).

Lemma power_is_exp {v a} b : Signed v Positive a -> Equal v (Bin Power a b) (Un Exp (b * Un Ln a)).
Proof. now by_definition. Qed.

Lemma power_is_whole v a k : Equal v (Bin Power a (Int k)) (whole_power a k).
Proof.
  by_definition; [now rewrite whole_power_positive| |exfalso; unfold Arithmetic.is_whole in *; eauto].
  rewrite Int_part_whole; destruct k; trivial. symmetry; apply pow_inv.
Qed.

Lemma power_of_opposite v a k :
  Equal v (Bin Power a (Int k)) (Bin Power (Int (-1)) (Int k) * Bin Power (Un Neg a) (Int k)).
Proof.
  unfold Equal; change (value v (?x * ?y)) with (value v x * value v y); rewrite !power_is_whole.
  unfold whole_power; destruct (k <? 0)%Z; simpl; rewrite <- Rpow_mult_distr, <- ?Rinv_mult; [do 2 f_equal|f_equal]; ring.
Qed.

Lemma power_zero {v b} a : Signed v Zero b -> Equal v (Bin Power a b) (Int 1).
Proof. unfolded; intros ->; apply (power_is_whole v a 0). Qed.

Lemma power_of_zero {v a b} : Signed v Zero a -> Signed v Positive b -> Equal v (Bin Power a b) (Int 0).
Proof.
  by_definition; try lra. destruct i as [k ->]; intros -> K%lt_IZR. rewrite Int_part_whole.
  destruct k; try easy. apply pow_i, Pos2Nat.is_pos.
Qed.

Lemma power_is_root {v a} p q : Signed v Nonnegative a ->
  Equal v (Bin Power a (Int (Zpos p) / Int (Zpos q))) (Un (Root (Zpos p) q) a).
Proof.
  unfold Signed at 1; cbn [has Nonnegative]; intros [A|A]; unfold Equal.
  - rewrite (power_is_exp _ A); symmetry; now apply power_of_positive.
  - rewrite (@power_of_zero v a); [symmetry; apply power_of_other, Req_le|..]; try easy.
    apply Rdiv_lt_0_compat; apply IZR_positive.
Qed.

(** * Logarithms *)

Lemma ln_of_one v : Equal v (Un Ln (Int 1)) (Int 0).
Proof. apply ln_1. Qed.

Lemma ln_of_product {v a b} k : Signed v Positive a -> Signed v Positive b ->
  Equal v (Un Ln (whole_power a k * b)) (Int k * Un Ln a + Un Ln b).
Proof. unfolded; intros; rewrite whole_power_positive, ln_mult, ln_exp; auto using exp_pos. Qed.

Lemma ln_of_exp v a : Equal v (Un Ln (Un Exp a)) a.
Proof. apply ln_exp. Qed.

Lemma ln_of_root {v a} p q : Signed v Positive a -> Equal v (Un Ln (Un (Root p q) a)) (Int p / Int (Zpos q) * Un Ln a).
Proof. unfolded; intro; now rewrite power_of_positive, ln_exp. Qed.

Lemma ln_order {v s a b} : Signed v Positive a -> Signed v Positive b -> Signed v s (Un Ln a - Un Ln b) -> Signed v s (a - b).
Proof.
  unfolded; intros A B. pose proof (ln_lt_inv _ _ A B); pose proof (ln_lt_inv _ _ B A).
  pose proof (ln_inv _ _ A B). apply has_like; lra.
Qed.

Lemma ln_sign {v s a} : Signed v Positive a -> Signed v s (a - Int 1) -> Signed v s (Un Ln a).
Proof.
  unfolded; intro A. pose proof (ln_increasing _ 1 A); pose proof (ln_increasing 1 (value v a)).
  pose proof ln_1. apply has_like; try lra. intro; now replace (value v a) with 1 by lra.
Qed.

Lemma radicand_positive {v p q a} : Signed v Positive (Un (Root p q) a) -> Signed v Positive a.
Proof. unfolded; unfold positive_power; destruct (Rlt_dec _ _); lra. Qed.

Lemma entropy_term v a b : Equal v (a * (Un Ln a - b)) (Un XLogX a - a * b).
Proof. unfolded; ring. Qed.

Lemma xlogx_is_product v a : Equal v (Un XLogX a) (a * Un Ln a).
Proof. reflexivity. Qed.

Lemma xlogx_sign {v s a} : Signed v Nonnegative a -> Signed v s (a * (a - Int 1)) -> Signed v s (Un XLogX a).
Proof.
  unfolded; intros [A| <-]; [|now rewrite !Rmult_0_l].
  pose proof (@ln_sign v Negative a A) as N; pose proof (@ln_sign v Zero a A) as Z.
  pose proof (@ln_sign v Positive a A) as P. revert N Z P; unfolded; intros N Z P.
  apply has_like; intro; [lapply N|lapply Z|lapply P]; nra.
Qed.

(** * Exponentials *)

Lemma exp_of_zero v : Equal v (Un Exp (Int 0)) (Int 1).
Proof. apply exp_0. Qed.

Lemma exp_of_sum v a b : Equal v (Un Exp (a + b)) (Un Exp a * Un Exp b).
Proof. apply exp_plus. Qed.

Lemma exp_of_multiple v p q a : Equal v (Un Exp (Int p / Int (Zpos q) * a)) (Un (Root p q) (Un Exp a)).
Proof. unfolded; now rewrite power_of_positive, ln_exp by apply exp_pos. Qed.

Lemma exp_of_ln {v a} : Signed v Positive a -> Equal v (Un Exp (Un Ln a)) a.
Proof. apply exp_ln. Qed.

Lemma exp_positive v a : Signed v Positive (Un Exp a).
Proof. apply exp_pos. Qed.

Lemma exp_sign {v s a} : Signed v s a -> Signed v s (Un Exp a - Int 1).
Proof.
  unfolded; pose proof (exp_increasing (value v a) 0); pose proof (exp_increasing 0 (value v a)).
  pose proof exp_0. apply has_like; try lra. intros ->; lra.
Qed.

Lemma exp_order {v s a} : Signed v s (Un Exp a - Int 1) -> Signed v s a.
Proof.
  pose proof (@exp_sign v Nonnegative a) as P; pose proof (@exp_sign v Nonpositive a) as N.
  pose proof (@exp_sign v Nonzero a) as Z. revert P N Z; unfolded; intros; eapply has_like; [..|eassumption]; lra.
Qed.

(** * Lambert's function *)

Lemma lambertw_is_lambert {v a} : Signed v Nonnegative a -> Equal v (Un LambertW a) (Un Lambert a).
Proof.
  unfolded; intro A. pose proof (Smooth.lambertw_equation _ A); pose proof (Smooth.lambertw_sign (value v a)).
  simpl in *. symmetry; apply Rle_antisym; [apply lambert_below|apply lambert_above]; lra.
Qed.

Lemma lambert_of_zero v : Equal v (Un Lambert (Int 0)) (Int 0).
Proof. apply lambert_zero. Qed.

Lemma lambert_equation {v a} : Signed v Nonnegative (a + Un Exp (Int (-1))) ->
  Equal v (Un Lambert a * Un Exp (Un Lambert a) - a) (Int 0).
Proof. unfolded; intro; rewrite lambert_inverse; lra. Qed.

Lemma lambert_least v a : Signed v Nonnegative (Un Lambert a + Int 1).
Proof. unfolded; pose proof (lambert_least (value v a)); lra. Qed.

Lemma lambert_inside {v a} : Signed v Positive (a + Un Exp (Int (-1))) -> Signed v Positive (Un Lambert a + Int 1).
Proof. unfolded; pose proof (lambert_inside (value v a)); lra. Qed.

Lemma lambert_sign {v s a} : Signed v s a -> Signed v s (Un Lambert a).
Proof.
  unfolded; pose proof (lambert_clamped (value v a)) as C. pose proof (exp_pos (lambert (value v a))).
  pose proof (exp_pos (-1)). revert C; unfold Rmax; destruct (Rle_dec _ _); intro; apply has_like; nra.
Qed.

(** * Branches *)

Lemma abs_is_max v a : Equal v (Un Abs a) (Bin Max a (Un Neg a)).
Proof. unfolded; unfold Rabs, Rmax; destruct (Rcase_abs _), (Rle_dec _ _); lra. Qed.

Lemma min_is_max v a b : Equal v (Bin Min a b) (Un Neg (Bin Max (Un Neg a) (Un Neg b))).
Proof. unfolded; unfold Rmin, Rmax; do 2 destruct (Rle_dec _ _); lra. Qed.

Lemma max_is_second {v a b} : Signed v Nonpositive (a - b) -> Equal v (Bin Max a b) b.
Proof. unfolded; intro; apply Rmax_right; lra. Qed.

Lemma max_is_first {v a b} : Signed v Nonnegative (a - b) -> Equal v (Bin Max a b) a.
Proof. unfolded; intro; apply Rmax_left; lra. Qed.

Lemma zero_times {v a} b : Signed v Zero a -> Equal v (a * b) (Int 0).
Proof. unfolded; intros ->; ring. Qed.

(* A statement's [branch] is read as one more variable, of which this is known. *)
Lemma branch_value (P : Prop) x y : (P -> Arithmetic.branch P x y = x) /\ (~ P -> Arithmetic.branch P x y = y).
Proof. by_definition; tauto. Qed.
