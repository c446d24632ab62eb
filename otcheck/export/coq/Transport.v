(** Exact and entropic transport: a solver of each kind is chosen, and these are its facts. *)

From Coq Require Import Classical IndefiniteDescription.
From OTCheck Require Export Couplings.
From OTCheck Require Import Duality Scaling.

(** * Definitions *)

Definition Solution (I J : Finite) : Type := (I -> J -> R) * (I -> R) * (J -> R).

Section Solving.
Context {I J : Finite} (r : I -> R) (c : J -> R) (M : I -> J -> R).

(** A plan and potentials that are optimal, provided that both marginals are laws. *)
Definition solves (x : Solution I J) : Prop :=
  let '(P, f, g) := x in
  (forall i j, 0 <= P i j) /\ (is_law r -> is_law c -> optimal r c M P f g).

Definition is_tight (x : Solution I J) : Prop :=
  let '(P, f, g) := x in
  is_law r -> is_law c -> (forall i, f i = Min (j : J), (M i j - g j)) /\
  (forall j, g j = Min (i : I), (M i j - f i)).

Definition solves_entropic (lam : R) (x : Solution I J) : Prop :=
  let '(P, f, g) := x in
  (forall i j, 0 <= P i j) /\
  (0 < lam -> is_law r -> is_law c -> entropic_optimal r c M lam P f g).

Lemma exact_solution : {x | solves x /\ is_tight x}.
Proof.
  apply constructive_indefinite_description.
  destruct (classic (is_law r /\ is_law c)) as [[A B]|N].
  destruct (tight_duality I J r c M A B) as (P & f & g & H & T). exists (P, f, g); simpl.
  repeat (split; auto). apply H. exists (fun _ _ => 0, r, c); simpl; intuition lra.
Qed.

Lemma entropic_solution lam : {x | solves_entropic lam x}.
Proof.
  apply constructive_indefinite_description.
  destruct (classic (0 < lam /\ is_law r /\ is_law c)) as [(L & A & B)|N].
  destruct (entropic_optimum I J r c M A B lam L) as (P & f & g & H).
  exists (P, f, g); split; auto. apply H. exists (fun _ _ => 0, r, c); simpl; intuition lra.
Qed.

End Solving.

(** An exact problem may have several optimal solutions. A theorem that looks at one holds for every
    solver, which is any way to pick them. *)
Definition Solver : Type := forall (I J : Finite) r c (M : I -> J -> R), {x | solves r c M x}.

(** Of this one, each potential is the other's c-transform. *)
Definition some_solver : Solver :=
  fun I J r c M => exist _ _ (proj1 (proj2_sig (exact_solution r c M))).

Section Fields.
Variable solver : Solver.
Context {I J : Finite} (r : I -> R) (c : J -> R) (M : I -> J -> R) (lam : R).

Definition ot_plan : I -> J -> R := fst (fst (proj1_sig (solver I J r c M))).

Definition ot_f : I -> R := snd (fst (proj1_sig (solver I J r c M))).

Definition ot_g : J -> R := snd (proj1_sig (solver I J r c M)).

Definition ot_value : R := price ot_plan M.

Definition sinkhorn_plan : I -> J -> R := fst (fst (proj1_sig (entropic_solution r c M lam))).

Definition sinkhorn_f : I -> R := snd (fst (proj1_sig (entropic_solution r c M lam))).

Definition sinkhorn_g : J -> R := snd (proj1_sig (entropic_solution r c M lam)).

Definition sinkhorn_cost : R := price sinkhorn_plan M.

Definition sinkhorn_objective : R := entropic sinkhorn_plan M lam.

End Fields.

(** The least price of a coupling, as [ot_cost_is_least] shows. *)
Definition ot_cost {I J : Finite} (r : I -> R) (c : J -> R) (M : I -> J -> R) : R :=
  ot_value some_solver r c M.

(** * Facts *)

Lemma law_by_signs {I : Finite} (r : I -> R) :
  (forall i, has_sign NonNegative (r i)) -> has_sign Zero (sum I r - 1) -> is_law r.
Proof. split; auto using equal_of_zero. Qed.

Lemma coupling_by_signs {I J : Finite} (r : I -> R) (c : J -> R) (P : I -> J -> R) :
  (forall i j, has_sign NonNegative (P i j)) ->
  (forall i, has_sign Zero ((Σ (j : J), P i j) - r i)) ->
  (forall j, has_sign Zero ((Σ (i : I), P i j) - c j)) -> coupling r c P.
Proof. repeat split; auto using equal_of_zero. Qed.

Section Exact.
Variable solver : Solver.
Context {I J : Finite} (r : I -> R) (c : J -> R) (M : I -> J -> R).
Let P := ot_plan solver r c M.
Let f := ot_f solver r c M.
Let g := ot_g solver r c M.

Lemma exact_solves : solves r c M (P, f, g).
Proof. unfold P, f, g, ot_plan, ot_f, ot_g. now destruct (solver I J r c M) as [[[]]]. Qed.

Lemma exact_plan_sign i j : has_sign NonNegative (P i j).
Proof. apply (proj1 exact_solves). Qed.

Lemma exact_value_sign :
  (forall i j, has_sign NonNegative (M i j)) -> has_sign NonNegative (ot_value solver r c M).
Proof. apply price_nonneg, exact_plan_sign. Qed.

Hypotheses (A : is_law r) (B : is_law c).
Let S := proj2 exact_solves A B.

Lemma exact_row i : has_sign Zero ((Σ (j : J), P i j) - r i).
Proof. apply (sign_of_comparison Zero), S. Qed.

Lemma exact_column j : has_sign Zero ((Σ (i : I), P i j) - c j).
Proof. apply (sign_of_comparison Zero), S. Qed.

Lemma exact_duality :
  has_sign Zero ((Σ (i : I), f i * r i) + (Σ (j : J), g j * c j) - ot_value solver r c M).
Proof. apply (sign_of_comparison Zero), S. Qed.

Lemma exact_feasible i j : has_sign NonNegative (M i j - (f i + g j)).
Proof. apply (sign_of_comparison NonNegative), S. Qed.

Lemma exact_optimal Q : coupling r c Q -> has_sign NonNegative (price Q M - ot_value solver r c M).
Proof. intro; apply (sign_of_comparison NonNegative). eapply weak_duality; eauto. Qed.

End Exact.

Section Chosen.
Context {I J : Finite} (r : I -> R) (c : J -> R) (M : I -> J -> R).
Hypotheses (A : is_law r) (B : is_law c).
Let f := ot_f some_solver r c M.
Let g := ot_g some_solver r c M.

Theorem ot_cost_is_least :
  (exists P, coupling r c P /\ price P M = ot_cost r c M) /\ forall Q, coupling r c Q ->
  ot_cost r c M <= price Q M.
Proof.
  assert (S := proj2 (exact_solves some_solver r c M) A B). split.
  eexists; split; [apply S|reflexivity]. intro; eapply weak_duality; eauto.
Qed.

Lemma exact_same_cost solver : has_sign Zero (ot_value solver r c M - ot_cost r c M).
Proof.
  assert (H := fun one other => exact_optimal one r c M A B _
    (proj1 (proj2 (exact_solves other r c M) A B))).
  generalize (H solver some_solver) (H some_solver solver).
  unfold ot_cost, ot_value, has_sign; lra.
Qed.

Lemma exact_tight : is_tight r c M (ot_plan some_solver r c M, f, g).
Proof.
  unfold f, g, ot_plan, ot_f, ot_g, some_solver; cbn [proj1_sig].
  now destruct (exact_solution r c M) as [[[]] []].
Qed.

Lemma exact_transform_f i (gaps : J -> R) :
  (forall j, gaps j = M i j - g j) -> has_sign Zero (f i - minimum gaps).
Proof. intro E. rewrite (array_ext E). apply (sign_of_comparison Zero), (exact_tight A B). Qed.

Lemma exact_transform_g j (gaps : I -> R) :
  (forall i, gaps i = M i j - f i) -> has_sign Zero (g j - minimum gaps).
Proof. intro E. rewrite (array_ext E). apply (sign_of_comparison Zero), (exact_tight A B). Qed.

End Chosen.

Section Entropic.
Context {I J : Finite} (r : I -> R) (c : J -> R) (M : I -> J -> R) (lam : R).
Let P := sinkhorn_plan r c M lam.
Let f := sinkhorn_f r c M lam.
Let g := sinkhorn_g r c M lam.

Lemma sinkhorn_solves : solves_entropic r c M lam (P, f, g).
Proof.
  unfold P, f, g, sinkhorn_plan, sinkhorn_f, sinkhorn_g.
  now destruct (entropic_solution r c M lam) as [[[]]].
Qed.

Lemma sinkhorn_plan_sign i j : has_sign NonNegative (P i j).
Proof. apply (proj1 sinkhorn_solves). Qed.

Lemma sinkhorn_value_sign :
  (forall i j, has_sign NonNegative (M i j)) -> has_sign NonNegative (sinkhorn_cost r c M lam).
Proof. apply price_nonneg, sinkhorn_plan_sign. Qed.

Hypotheses (L : has_sign Positive lam) (A : is_law r) (B : is_law c).
Let S := proj2 sinkhorn_solves L A B.

Lemma sinkhorn_row i : has_sign Zero ((Σ (j : J), P i j) - r i).
Proof. apply (sign_of_comparison Zero), S. Qed.

Lemma sinkhorn_column j : has_sign Zero ((Σ (i : I), P i j) - c j).
Proof. apply (sign_of_comparison Zero), S. Qed.

Lemma sinkhorn_centred : has_sign Zero (sum I f).
Proof. apply S. Qed.

Lemma sinkhorn_optimal Q :
  coupling r c Q -> has_sign NonNegative (entropic Q M lam - entropic P M lam).
Proof. intro; apply (sign_of_comparison NonNegative). now apply S. Qed.

(** The weight [a] vanishes outside the supports of the marginals. *)
Variables (a : R) (i : I) (j : J).
Hypotheses (X : has_sign Zero (a * r i * / r i - a)) (Y : has_sign Zero (a * c j * / c j - a)).

Lemma gibbs_form : a = 0 \/ P i j = exp (lam * (f i + g j - M i j)).
Proof.
  revert X Y. rewrite <- !support_as_sign; intros. destruct (Req_dec a 0); auto.
  right; apply S; tauto.
Qed.

Lemma sinkhorn_positive : has_sign Zero (a * P i j * / P i j - a).
Proof.
  apply support_as_sign. destruct gibbs_form as [| ->]; auto. intro H; now apply exp_neq_0 in H.
Qed.

Lemma sinkhorn_gibbs : has_sign Zero (a * (ln (P i j) - lam * (f i + g j - M i j))).
Proof. simpl. destruct gibbs_form as [->| ->]; rewrite ?ln_exp; lra. Qed.

End Entropic.
