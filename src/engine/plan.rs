//! Plans: bind steps as plain data, which any engine runs.
//!
//! A [`Planner`] takes the steps as one would write them on paper. It computes a step that was asked for twice only
//! once, drops steps whose results go unused, and gives the rest as few registers as they need.

use rustc_hash::FxHashMap;

/// A stored vector.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Factor {
    /// The environment vector of the word at this position of the lane's sentence.
    Word(u32),
    /// `Φ`.
    Placeholder,
}

/// The product or the total of an earlier step.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Value {
    step: u32,
    part: Part,
}

/// Which of a step's two results is meant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Part {
    /// `(P_before chain + δ) * factor`.
    Product,
    /// The product plus an earlier total.
    Total,
}

/// A step's total.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Total(u32);

/// One step on paper: `product = (P_before chain + δ) * factor`, and `total = plus + product`.
///
/// `δ` is the unit impulse. Since `δ * e = e`, it starts one more n-gram at `factor`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Bind {
    /// The n-grams so far, if any.
    pub chain: Option<Value>,
    /// Whether to add `δ`.
    pub impulse: bool,
    /// What to convolve with.
    pub factor: Factor,
    /// What to add the product to, if anything.
    pub plus: Option<Total>,
}

/// The results of a [`Bind`]. Later steps may continue the chain from the product or from the total, but not both.
#[derive(Clone, Copy, Debug)]
pub struct Bound {
    /// The product.
    pub product: Value,
    /// The total.
    pub total: Total,
}

impl From<Total> for Value {
    fn from(Total(step): Total) -> Self {
        Self { step, part: Part::Total }
    }
}

/// Where a step finds `P_before chain`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Input {
    /// There is no chain yet.
    Nothing,
    /// The chain is one stored vector, whose permuted spectrum is stored too.
    Stored(Factor),
    /// A chain register. After its `last` use, an engine may work in it.
    Chain {
        /// Which one.
        register: usize,
        /// Whether no later step reads it.
        last: bool,
    },
}

/// A [`Bind`] with its registers. Chains and totals have a set of registers each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Step {
    /// `P_before chain`.
    pub input: Input,
    /// Whether to add `δ`.
    pub impulse: bool,
    /// What to convolve with.
    pub factor: Factor,
    /// The total register to add to the product.
    pub plus: Option<usize>,
    /// The total register to store the total in. It may be `plus`.
    pub total: Option<usize>,
    /// The result that later steps continue, and its chain register, which may be the input's after its last
    /// use. This is what costs two transforms.
    pub keep: Option<(Part, usize)>,
    /// The label under which the caller receives the total.
    pub emit: Option<u32>,
}

/// Steps to run in order.
#[derive(Clone, Debug, Default)]
pub struct Plan {
    steps: Vec<Step>,
    chains: usize,
    totals: usize,
}

impl Plan {
    /// The steps.
    pub fn steps(&self) -> &[Step] {
        &self.steps
    }

    /// The number of chain registers.
    pub fn chains(&self) -> usize {
        self.chains
    }

    /// The number of total registers.
    pub fn totals(&self) -> usize {
        self.totals
    }

    /// The size of the window of words in use: how far any step reaches back from the furthest word so far.
    pub fn span(&self) -> usize {
        let mut newest = 0;
        let mut span = 0;
        for step in &self.steps {
            if let Factor::Word(position) = step.factor {
                newest = position.max(newest);
                span = (newest - position + 1).max(span);
            }
        }
        span as usize
    }

    /// How often a lane is transformed, permuted and transformed back. Nearly all the time goes there.
    pub fn transforms(&self) -> usize {
        self.steps.iter().filter(|step| step.keep.is_some()).count()
    }
}

/// Collects steps into a [`Plan`]. They run in the order in which they were first asked for.
#[derive(Default)]
pub struct Planner {
    binds: Vec<(Bind, Option<u32>)>,
    known: FxHashMap<Bind, u32>,
}

/// The last steps that read a step's results.
#[derive(Clone, Copy, Default)]
struct Uses {
    chain: Option<(Part, usize)>,
    total: Option<usize>,
}

#[derive(Default)]
struct Registers {
    free: Vec<usize>,
    count: usize,
}

impl Registers {
    fn take(&mut self) -> usize {
        self.free.pop().unwrap_or_else(|| {
            self.count += 1;
            self.count - 1
        })
    }
}

impl Planner {
    /// Adds a step, unless the plan has it already.
    pub fn bind(&mut self, bind: Bind) -> Bound {
        let step = *self.known.entry(bind).or_insert_with(|| {
            self.binds.push((bind, None));
            self.binds.len() as u32 - 1
        });
        Bound { product: Value { step, part: Part::Product }, total: Total(step) }
    }

    /// Hands `total` to the caller under `label`, as soon as it is computed. A total has one label at most.
    pub fn emit(&mut self, total: Total, label: u32) {
        let earlier = self.binds[total.0 as usize].1.replace(label);
        assert!(earlier.is_none(), "a total is emitted once");
    }

    /// The stored vector that `value` merely repeats, if it does.
    fn stored(&self, value: Value) -> Option<Factor> {
        let Bind { chain, impulse, factor, plus } = self.binds[value.step as usize].0;
        (chain.is_none() && impulse && (plus.is_none() || value.part == Part::Product)).then_some(factor)
    }

    /// For each step that something emitted depends on, its last uses.
    fn uses(&self) -> Vec<Option<Uses>> {
        let mut uses: Vec<_> = self.binds.iter().map(|(_, emit)| emit.map(|_| Uses::default())).collect();
        for (index, (bind, _)) in self.binds.iter().enumerate().rev() {
            if uses[index].is_none() {
                continue;
            }
            if let Some(Value { step, part }) = bind.chain.filter(|&chain| self.stored(chain).is_none()) {
                let kept = uses[step as usize].get_or_insert_default().chain.get_or_insert((part, index));
                assert_eq!(kept.0, part, "a step continues one chain");
            }
            if let Some(Total(step)) = bind.plus {
                uses[step as usize].get_or_insert_default().total.get_or_insert(index);
            }
        }
        uses
    }

    /// The finished plan.
    pub fn finish(self) -> Plan {
        let uses = self.uses();
        let mut chains = Registers::default();
        let mut totals = Registers::default();
        // The chain register and the total register of each step.
        let mut held = vec![(0, 0); self.binds.len()];
        let mut steps = Vec::new();
        for (index, &(bind, emit)) in self.binds.iter().enumerate() {
            let Some(own) = uses[index] else { continue };
            let earlier = |step: u32| (uses[step as usize].unwrap_or_default(), held[step as usize]);
            let input = bind.chain.map_or(Input::Nothing, |chain| {
                let (uses, (register, _)) = earlier(chain.step);
                let last = uses.chain.is_some_and(|(_, last)| last == index);
                self.stored(chain).map_or(Input::Chain { register, last }, Input::Stored)
            });
            let plus = bind.plus.map(|Total(step)| {
                let (uses, (_, register)) = earlier(step);
                if uses.total == Some(index) {
                    totals.free.push(register);
                }
                register
            });
            let total = (own.total.is_some() || emit.is_some()).then(|| totals.take());
            // A total that is only emitted is done with after its own step.
            if let (Some(register), None) = (total, own.total) {
                totals.free.push(register);
            }
            if let Input::Chain { register, last: true } = input {
                chains.free.push(register);
            }
            let keep = own.chain.map(|(part, _)| (part, chains.take()));
            held[index] = (keep.map_or(0, |(_, register)| register), total.unwrap_or(0));
            steps.push(Step { input, impulse: bind.impulse, factor: bind.factor, plus, total, keep, emit });
        }
        Plan { steps, chains: chains.count, totals: totals.count }
    }
}
