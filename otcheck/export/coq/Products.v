(** Products of the entries of an array, and floors. *)

From OTCheck Require Export Parts Exponentials Tuples.

(** * Definitions *)

Definition product_of {I : Finite} (x : I -> R) : R := product I x.

Definition floor (x : R) : R := IZR (Int_part x).

Definition ceiling (x : R) : R := - floor (- x).

(** * Products *)

Lemma positive_by_step x : has_sign Zero (step x - 1) -> has_sign Positive x.
Proof. unfold step; destruct (Rlt_dec 0 x); simpl; lra. Qed.

Section Products.
Context {I : Finite} (x : I -> R).

Lemma prod_sign : (forall i, has_sign NonNegative (x i)) -> has_sign NonNegative (product_of x).
Proof.
  unfold product_of, product; simpl. intro H; induction (elements I); simpl; [lra|].
  now apply Rmult_le_pos.
Qed.

Hypothesis positive : forall i, has_sign Positive (x i).

Lemma prod_exponential : product_of x = exp (Σ (i : I), ln (x i)).
Proof.
  unfold product_of, product; rewrite sum_def. induction (elements I); simpl. now rewrite exp_0.
  now rewrite exp_plus, exp_ln, IHl by apply positive.
Qed.

Lemma prod_positive : has_sign Positive (product_of x).
Proof. rewrite prod_exponential; apply exp_pos. Qed.

Lemma prod_logarithm : ln (product_of x) = Σ (i : I), ln (x i).
Proof. now rewrite prod_exponential, ln_exp. Qed.

End Products.

(** * Floors *)

Lemma floor_below x : has_sign NonNegative (x - floor x).
Proof. destruct (base_Int_part x); unfold floor; simpl; lra. Qed.

Lemma floor_within_1 x : has_sign Positive (1 - (x - floor x)).
Proof. destruct (base_Int_part x); unfold floor; simpl; lra. Qed.

Lemma floor_exactly (n : Z) x :
  has_sign NonNegative (x - IZR n) -> has_sign Positive (IZR n + 1 - x) -> floor x = IZR n.
Proof.
  unfold floor, Int_part; simpl; intros.
  rewrite <- (tech_up x (n + 1)), minus_IZR, plus_IZR; rewrite ?plus_IZR; lra.
Qed.

Lemma floor_sign x : has_sign NonNegative x -> has_sign NonNegative (floor x).
Proof.
  generalize (floor_within_1 x); unfold floor; simpl; intros.
  assert (-1 < Int_part x)%Z by (apply lt_IZR; lra). apply IZR_le; Lia.lia.
Qed.
