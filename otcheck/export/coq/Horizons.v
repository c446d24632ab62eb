(** Statements for every horizon. A time is a natural number, and an array with a row for each time
    is a function of one. Its rows from its length on are never read. *)

From OTCheck Require Export Sums.

(** The state after [n] steps. The step from the time [t] to [t + 1] is [step t]. *)
Fixpoint iterate {State : Type} (start : State) (step : nat -> State -> State) (n : nat) : State :=
  match n with
  | O => start
  | S t => step t (iterate start step t)
  end.

(** [f 0 + ... + f (n - 1)] *)
Fixpoint sum_below (n : nat) (f : nat -> R) : R :=
  match n with
  | O => 0
  | S t => sum_below t f + f t
  end.

(** [f 0 * ... * f (n - 1)] *)
Fixpoint product_below (n : nat) (f : nat -> R) : R :=
  match n with
  | O => 1
  | S t => product_below t f * f t
  end.

(** The largest and the least of [f 0], ..., [f (n - 1)], where [n] is at least 1. *)
Fixpoint max_below (n : nat) (f : nat -> R) : R :=
  match n with
  | O => f O
  | S t => Rmax (max_below t f) (f t)
  end.

Fixpoint min_below (n : nat) (f : nat -> R) : R :=
  match n with
  | O => f O
  | S t => Rmin (min_below t f) (f t)
  end.

Notation "'Σ' ( t < n ) , e" :=
  (sum_below n (fun t => e)) (at level 45, t name, e at level 45, right associativity).
Notation "'Π' ( t < n ) , e" := (product_below n (fun t => e)) (at level 45, t name, e at level 45).
Notation "'Max' ( t < n ) , e" := (max_below n (fun t => e)) (at level 45, t name, e at level 45).
Notation "'Min' ( t < n ) , e" := (min_below n (fun t => e)) (at level 45, t name, e at level 45).
