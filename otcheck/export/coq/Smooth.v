(** Lambert's W, and the trigonometric functions of Coq's own library. *)

From OTCheck Require Export Arithmetic.

(** * Definitions *)

Lemma lambertw_exists x : {w | 0 <= w /\ (0 <= x -> w * exp w = x)}.
Proof.
  destruct (Rle_dec 0 x) as [H|H]; [|exists 0; lra].
  destruct (IVT_cor (fun w => w * exp w - x) 0 x) as [w K]; auto. reg.
  generalize (exp_ineq1_le x); intro.
  assert (0 <= x * exp x - x) by nra. nra. exists w; lra.
Qed.

(** For [0 <= x], the one [w] with [w * exp w = x]. Statements use it only there. *)
Definition lambertw (x : R) : R := proj1_sig (lambertw_exists x).

(** * Facts *)

Lemma lambertw_sign x : has_sign NonNegative (lambertw x).
Proof. apply (proj2_sig (lambertw_exists x)). Qed.

Lemma lambertw_equation x :
  has_sign NonNegative x -> has_sign Zero (lambertw x * exp (lambertw x) - x).
Proof. simpl; intro H; apply (proj2_sig (lambertw_exists x)) in H. unfold lambertw; lra. Qed.

Lemma lambertw_at_least x w e :
  has_sign NonNegative w -> has_sign NonNegative (e - exp w) -> has_sign NonNegative (x - w * e) ->
  has_sign NonNegative (lambertw x - w).
Proof.
  generalize (lambertw_equation x) (lambertw_sign x) (exp_increasing (lambertw x) w)
    (exp_pos (lambertw x)) (exp_pos w).
  simpl; intros E. intros.
  assert (0 <= x) as X by nra. specialize (E X). destruct (Rlt_dec (lambertw x) w); [|lra].
  assert (exp (lambertw x) < e) by lra. nra.
Qed.

Lemma lambertw_at_most x w e :
  has_sign NonNegative x -> has_sign NonNegative w -> has_sign NonNegative (exp w - e) ->
  has_sign NonNegative (w * e - x) -> has_sign NonNegative (w - lambertw x).
Proof.
  intro X. generalize (lambertw_equation x X) (exp_increasing w (lambertw x)) (exp_pos w).
  simpl; intros. destruct (Rlt_dec w (lambertw x)); [|lra].
  assert (exp w < exp (lambertw x)) by lra. nra.
Qed.

Lemma sin_circle x : has_sign Zero (sin x * sin x + cos x * cos x - 1).
Proof. generalize (sin2_cos2 x); unfold Rsqr; simpl; lra. Qed.

Lemma sin_lower x : has_sign NonNegative (sin x + 1).
Proof. generalize (SIN_bound x); simpl; lra. Qed.

Lemma sin_upper x : has_sign NonNegative (1 - sin x).
Proof. generalize (SIN_bound x); simpl; lra. Qed.

Lemma cos_lower x : has_sign NonNegative (cos x + 1).
Proof. generalize (COS_bound x); simpl; lra. Qed.

Lemma cos_upper x : has_sign NonNegative (1 - cos x).
Proof. generalize (COS_bound x); simpl; lra. Qed.

Lemma arcsin_inverse x :
  has_sign NonNegative (1 + x) -> has_sign NonNegative (1 - x) -> has_sign Zero (sin (asin x) - x).
Proof. simpl; intros; rewrite sin_asin; lra. Qed.

Lemma arccos_inverse x :
  has_sign NonNegative (1 + x) -> has_sign NonNegative (1 - x) -> has_sign Zero (cos (acos x) - x).
Proof. simpl; intros; rewrite cos_acos; lra. Qed.

Lemma arccos_lower x : has_sign NonNegative (acos x).
Proof. apply acos_bound. Qed.

Lemma arctan_inverse x : has_sign Zero (sin (atan x) - x * cos (atan x)).
Proof. simpl; rewrite sin_atan, cos_atan; lra. Qed.
