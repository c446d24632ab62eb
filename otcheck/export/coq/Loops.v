(** What joins the obligations of a loop to its statement. An obligation counts time by real numbers
    and writes a step out, so it says what the statement says only up to arithmetic on times. *)

From OTCheck Require Export Horizons Exponentials.

(** * Extremes over time *)

Lemma max_below_bound n f t : (t < n)%nat -> f t <= max_below n f.
Proof.
  induction 1; simpl. apply Rmax_r. eapply Rle_trans; [eassumption|apply Rmax_l].
Qed.

Lemma min_below_bound n f t : (t < n)%nat -> min_below n f <= f t.
Proof.
  induction 1; simpl. apply Rmin_r. eapply Rle_trans; [apply Rmin_l|eassumption].
Qed.

Lemma max_below_attained n f : (0 < n)%nat -> exists t, (t < n)%nat /\ max_below n f = f t.
Proof.
  induction 1 as [|n _ (t & B & E)]; simpl; apply Rmax_case; eauto.
Qed.

Lemma min_below_attained n f : (0 < n)%nat -> exists t, (t < n)%nat /\ min_below n f = f t.
Proof.
  induction 1 as [|n _ (t & B & E)]; simpl; apply Rmin_case; eauto.
Qed.

(** * Times as real numbers *)

(** Whether a term is made of times and numerals alone. *)
Ltac is_time x :=
  lazymatch x with
  | INR _ => idtac
  | IZR _ => idtac
  | ?a + ?b => is_time a; is_time b
  | ?a - ?b => is_time a; is_time b
  end.

Ltac on_times :=
  lazymatch goal with
  | |- ?a <> ?b => is_time a; is_time b
  | |- _ ?a ?b => is_time a; is_time b
  end;
  repeat match goal with B : (_ < _)%nat |- _ => apply le_INR in B; revert B end;
  repeat match goal with t : nat |- _ =>
    lazymatch goal with |- context [0 <= INR t -> _] => fail | _ => generalize (pos_INR t) end
  end;
  rewrite ?S_INR; change (INR 0) with 0; clear; intros; lra.

Lemma whole_time n : is_whole (INR n).
Proof. eexists; apply INR_IZR_INZ. Qed.

Lemma whole_sum a b : is_whole a -> is_whole b -> is_whole (a + b).
Proof. intros [m ->] [n ->]; eexists; symmetry; apply plus_IZR. Qed.

Lemma whole_difference a b : is_whole a -> is_whole b -> is_whole (a - b).
Proof. intros [m ->] [n ->]; eexists; symmetry; apply minus_IZR. Qed.

Ltac whole :=
  lazymatch goal with
  | |- is_whole (INR _) => apply whole_time
  | |- is_whole (IZR _) => eexists; reflexivity
  | |- is_whole (card _) => apply card_is_whole
  | |- is_whole (_ + _) => apply whole_sum; whole
  | |- is_whole (_ - _) => apply whole_difference; whole
  end.

(** * Powers by a time *)

Lemma power_by_time n q e x : e = INR n -> q ^ n = x -> real_power q e = x.
Proof.
  intros -> <-. apply power_natural. simpl. rewrite <- INR_IZR_INZ. lra.
Qed.

(** The exponent of a power of [q] of which some steps are written out. *)
Ltac exponent q x :=
  lazymatch x with
  | q => constr:(1%nat)
  | q ^ ?n => n
  | 1 + 0 * q => constr:(O)
  | ?y * q => let n := exponent q y in constr:(S n)
  end.

Ltac same_power :=
  lazymatch goal with
  | |- real_power ?q _ = ?x =>
      let n := exponent q x in apply (power_by_time n); [on_times | cbn [pow]; ring]
  | |- ?q ^ _ = ?x => let n := exponent q x in cbn [pow]; ring
  end.

(** * Terms that differ only in how they write times *)

Lemma same_call {A B} (f g : A -> B) a b : f = g -> a = b -> f a = g b.
Proof. congruence. Qed.

Lemma same_implication (A B C D : Prop) : A = C -> B = D -> (A -> B) = (C -> D).
Proof. congruence. Qed.

Lemma restated (A B : Prop) : A -> A = B -> B.
Proof. congruence. Qed.

(** The term with the last step of its outermost recursion written out. *)
Ltac last_step x :=
  lazymatch x with
  | sum_below O _ => constr:(0)
  | sum_below (S ?t) ?f => constr:(sum_below t f + f t)
  | product_below O _ => constr:(1)
  | product_below (S ?t) ?f => constr:(product_below t f * f t)
  | iterate ?start _ O => start
  | iterate ?start ?step (S ?t) => constr:(step t (iterate start step t))
  | fst (?a, _) => a
  | snd (_, ?b) => b
  | fst ?pair => let y := last_step pair in constr:(fst y)
  | snd ?pair => let y := last_step pair in constr:(snd y)
  | ?array ?i => let y := last_step array in constr:(y i)
  end.

(** The number of steps of the outermost recursion, or [tt] if there is none. *)
Ltac steps x :=
  lazymatch x with
  | sum_below ?n _ => n
  | product_below ?n _ => n
  | iterate _ _ ?n => n
  | fst ?pair => steps pair
  | snd ?pair => steps pair
  | ?array _ => steps array
  | _ => constr:(tt)
  end.

Ltac write_out_left :=
  lazymatch goal with |- ?a = ?b => let x := last_step a in change (x = b); cbv beta end.

Ltac write_out := first [write_out_left | symmetry; write_out_left].

Ltac same :=
  lazymatch goal with
  | |- ?a = ?a => reflexivity
  | |- @eq nat _ _ => fail
  | |- (?A -> ?B) = (?C -> ?D) => refine (same_implication A B C D _ _); same
  | |- (forall _, _) = _ => apply forall_extensionalityP; intro; same
  | |- (fun _ => _) = _ => apply functional_extensionality; intro; cbv beta; same
  | |- _ = (fun _ => _) => apply functional_extensionality; intro; cbv beta; same
  | |- @eq R ?a ?b =>
      tryif (is_time a; is_time b) then on_times
      else
        let m := steps a in let n := steps b in
        lazymatch constr:((m, n)) with
        | (tt, tt) =>
            first [same_arguments | write_out; same | same_power | symmetry; same_power]
        | (?k, ?k) => same_arguments
        | (S _, _) => lazymatch n with context [m] => symmetry | _ => idtac end; write_out; same
        | _ => symmetry; write_out; same
        end
  | _ => same_arguments
  end
with same_arguments :=
  lazymatch goal with |- ?f ?a = ?g ?b => refine (same_call f g a b _ _); same end.

(** * Using what is known

    [facts] is a conjunction, and [times] lists the times at which they may be read. Nothing is
    derived: each goal is one of their conclusions, whose premises follow in the same way. *)

Ltac tidy := simpl pred in *; cbv beta delta [Rgt] in *.

(** Closes the goal by a conclusion of [H], and leaves the premises of that. *)
Ltac conclude H times :=
  let stated := type of H in let stated := eval cbv beta in stated in
  lazymatch stated with
  | _ /\ _ => first [conclude (proj1 H) times | conclude (proj2 H) times]
  | forall t : nat, _ => conclude_at H times times
  | (?a < ?b)%nat -> _ =>
      let B := fresh in assert (B : (a < b)%nat); [|conclude (H B) times]; [lia|..]
  | forall x : ?A, _ =>
      lazymatch type of A with
      | Prop => let P := fresh in assert (P : A); [|conclude (H P) times]
      | _ =>
          first
            [ match goal with i : ?B |- _ => constr_eq A B; conclude (H i) times end
            | conclude (H (any _)) times ]
      end
  | ?A =>
      first
        [ refine (restated A _ H _); same
        | lazymatch A with
          | ?a < ?b => refine (restated (a <= b) _ (Rlt_le a b H) _); same
          end ]
  end
with conclude_at H rest times :=
  lazymatch rest with
  | ?t :: ?later => first [conclude (H t) times | conclude_at H later times]
  end.

(** The last step may use [main] too. [depth] bounds the nesting of premises. *)
Ltac follows_within depth main facts times :=
  lazymatch goal with
  | |- _ /\ _ => split; follows_within depth main facts times
  | |- (_ < _)%nat => lia
  | |- forall x : ?A, _ =>
      let x := fresh "x" in intro x;
      lazymatch type of A with
      | Prop => follows_within depth main (conj x facts) times
      | _ =>
          lazymatch A with
          | nat => follows_within depth main facts (x :: times)
          | _ => follows_within depth main facts times
          end
      end
  | _ =>
      lazymatch depth with
      | S ?less =>
          first
            [ conclude (conj main facts) times; follows_within less I facts times
            | on_times
            | whole
            | lazymatch goal with |- power_defined _ _ => split; intro; [whole | on_times] end ]
      end
  end.

Ltac follows main facts times := tidy; solve [follows_within 4%nat main facts times].

(** Drops the first hypothesis of [H], which follows from the facts. *)
Ltac discharge H facts times :=
  lazymatch type of H with
  | ?A -> _ =>
      let P := fresh in
      assert (P : A) by (clear H; follows I facts times); specialize (H P); clear P
  end.

(** Forgets all propositions but two, and the bounds on times. *)
Ltac keep K L :=
  repeat match goal with B : (_ < _)%nat |- _ => revert B end; clear - K L;
  repeat lazymatch goal with
  | |- (_ < _)%nat -> _ => let B := fresh "B" in intro B; cbn [pred] in B
  end.
