(** The words of optimal transport. *)

From OTCheck Require Export Exponentials Extremes.

Section Words.
Context {I J : Finite}.

(** [P] has no negative entry, the row sums [r] and the column sums [c]. *)
Definition coupling (r : I -> R) (c : J -> R) (P : I -> J -> R) :=
  (forall i j, 0 <= P i j) /\ (forall i, Σ (j : J), P i j = r i) /\
  (forall j, Σ (i : I), P i j = c j).

Definition price (P M : I -> J -> R) := Σ (i : I), Σ (j : J), P i j * M i j.

(** What Sinkhorn's plan minimises. *)
Definition entropic (P M : I -> J -> R) lam :=
  price P M + (Σ (i : I), Σ (j : J), P i j * ln (P i j)) / lam.

(** The plan and the potentials are feasible, and their values agree. *)
Definition optimal r c M P (f : I -> R) (g : J -> R) :=
  coupling r c P /\ (forall i j, f i + g j <= M i j) /\
  (Σ (i : I), f i * r i) + (Σ (j : J), g j * c j) = price P M.

(** No coupling does better. The potentials are centred, and give the plan on the supports. *)
Definition entropic_optimal r c M lam P (f : I -> R) (g : J -> R) :=
  coupling r c P /\ (forall Q, coupling r c Q -> entropic P M lam <= entropic Q M lam) /\
  sum I f = 0 /\ forall i j, r i <> 0 -> c j <> 0 -> P i j = exp (lam * (f i + g j - M i j)).

Lemma price_nonneg P M : (forall i j, 0 <= P i j) -> (forall i j, 0 <= M i j) -> 0 <= price P M.
Proof. intros A B; do 2 (apply sum_nonneg; intro). now apply Rmult_le_pos. Qed.

Lemma dual_value r c P (f : I -> R) (g : J -> R) :
  coupling r c P -> (Σ (i : I), f i * r i) + (Σ (j : J), g j * c j) =
  price P (fun i j => f i + g j).
Proof.
  intros (_ & A & B). unfold price.
  rewrite (sum_ext I (fun i => sum J _) (fun i => f i * r i + Σ (j : J), g j * P i j)).
  rewrite sum_add, sum_swap. f_equal. apply sum_ext; intro. now rewrite sum_scale_l, B.
  intro; rewrite <- A, <- sum_scale_l, <- sum_add. apply sum_ext; intro; lra.
Qed.

Lemma weak_duality r c M P f g Q : optimal r c M P f g -> coupling r c Q -> price P M <= price Q M.
Proof.
  intros (_ & F & <-) C. rewrite (dual_value _ _ _ _ _ C). do 2 (apply sum_le; intro).
  apply Rmult_le_compat_l. apply C. apply F.
Qed.

End Words.
