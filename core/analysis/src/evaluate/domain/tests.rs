//! The laws of [`Data::join`], on values drawn at random from a fixed seed.

use super::*;
use crate::evaluate::Term;

const ROUNDS: usize = 20_000;

fn atoms<'w>() -> Vec<Data<'w>> {
    let mut atoms = vec![Data::Null, Data::Missing, Data::Boolean(true), Data::Float(0.5), Data::Float(f64::NAN)];
    atoms.extend([Data::Interval(2.0, 9.0), Data::Integer(i128::MAX)]);
    atoms.extend([Reason::Computed, Reason::TooMany, Reason::Limit].map(Data::Unknown));
    atoms.extend((-3..9).map(Data::Integer));
    atoms.extend(["a", "b", "c", "d"].map(|text| Value::text(text).data));
    atoms.extend((0..3).map(|_| Value::opaque().data));
    atoms.extend((0..2).map(|parameter| Data::Input(Rc::new(Term::parameter(parameter)))));
    atoms
}

/// Whether `wide` stands for every value that `narrow` does. It is written without `join`.
fn covers<'w>(wide: &Data<'w>, narrow: &Data<'w>) -> bool {
    narrow.alternatives().iter().all(|narrow| wide.alternatives().iter().any(|wide| covers_one(wide, narrow)))
}

fn covers_one<'w>(wide: &Data<'w>, narrow: &Data<'w>) -> bool {
    match (wide, narrow.bounds()) {
        (Data::Unknown(_), _) => true,
        (Data::Interval(low, high), Some((least, greatest))) => *low <= least && greatest <= *high,
        _ => wide.is_same(narrow),
    }
}

fn are_equal<'w>(first: &Data<'w>, second: &Data<'w>) -> bool {
    let is_equal = |first: &Data<'w>, second: &Data<'w>| match (first, second) {
        (Data::Unknown(first), Data::Unknown(second)) => first == second,
        (Data::Interval(..), Data::Interval(..)) => first.bounds() == second.bounds(),
        _ => first.is_same(second),
    };
    let (first, second) = (first.alternatives(), second.alternatives());
    first.len() == second.len() && first.iter().all(|one| second.iter().any(|other| is_equal(one, other)))
}

#[test]
fn join_is_commutative_associative_idempotent_and_above_both_operands() {
    let (atoms, mut random) = (atoms(), fastrand::Rng::with_seed(14));
    for round in 0..ROUNDS {
        let most = random.usize(1..6);
        let [a, b, c] = [(); 3].map(|()| {
            let drawn: Vec<_> = (0..random.usize(1..5)).map(|_| atoms[random.usize(..atoms.len())].clone()).collect();
            drawn.into_iter().reduce(|all, next| all.join(&next, most)).unwrap()
        });
        let joined = a.join(&b, most);
        assert!(are_equal(&joined, &b.join(&a, most)), "not commutative in round {round}");
        assert!(
            are_equal(&joined.join(&c, most), &a.join(&b.join(&c, most), most)),
            "not associative in round {round}"
        );
        assert!(are_equal(&a.join(&a, most), &a), "not idempotent in round {round}");
        assert!(covers(&joined, &a) && covers(&joined, &b), "not an upper bound in round {round}");
    }
}

#[test]
fn join_keeps_few_constants_and_widens_many_numbers_to_their_interval() {
    let two = Data::Integer(20).join(&Data::Integer(1300), 2);
    assert!(covers(&two, &Data::Integer(1300)) && !covers(&two, &Data::Integer(21)));
    assert!(are_equal(&two.join(&Data::Integer(-1), 2), &Data::Interval(-1.0, 1300.0)));
}
