//! Gradient descent and random numbers, with the same results on every run.

/// Adam, with a step that shrinks to nothing by the last one.
pub struct Adam {
    mean: Vec<f32>,
    square: Vec<f32>,
    rate: f32,
    step: usize,
    steps: usize,
}

impl Adam {
    pub fn new(parameters: usize, rate: f32, steps: usize) -> Self {
        Self { mean: vec![0.0; parameters], square: vec![0.0; parameters], rate, step: 0, steps }
    }

    /// Moves `weights` against `gradient` and towards zero by `decay`, then clears `gradient`.
    pub fn step(&mut self, weights: &mut [f32], gradient: &mut [f32], decay: f32) {
        let rate = self.rate * (1.0 - self.step as f32 / self.steps as f32);
        self.step += 1;
        let warm_up = 1.0 - 0.99_f32.powi(self.step as i32);
        let moments = self.mean.iter_mut().zip(&mut self.square);
        for ((weight, gradient), (mean, square)) in weights.iter_mut().zip(gradient).zip(moments) {
            let slope = std::mem::take(gradient) + decay * *weight;
            *mean += 0.1 * (slope - *mean);
            *square += 0.01 * (slope * slope - *square);
            *weight -= rate * *mean / ((*square / warm_up).sqrt() + 1e-6);
        }
    }
}

/// A linear congruential generator. A library's could change between versions, and the weights with it.
pub struct Random(pub u64);

impl Random {
    /// A number from 0 up to 1.
    pub fn unit(&mut self) -> f32 {
        self.0 =
            self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 40) as f32 / (1 << 24) as f32
    }

    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in (1..items.len()).rev() {
            items.swap(last, ((self.unit() * (last + 1) as f32) as usize).min(last));
        }
    }
}
