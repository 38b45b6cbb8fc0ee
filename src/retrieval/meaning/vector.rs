//! Vectors of unit length, at one byte for each dimension.

#[derive(Clone, Debug, PartialEq)]
pub struct Vector<Values = Vec<i8>> {
    /// Multiplying the values by this gives a vector of unit length.
    pub scale: f32,
    pub values: Values,
}

impl Vector {
    /// Keeps only the direction of `exact`. A vector of zeros has a cosine of 0 with any other.
    pub fn quantize(exact: &[f32]) -> Self {
        let largest = exact.iter().fold(f32::MIN_POSITIVE, |largest, value| largest.max(value.abs()));
        let values: Vec<_> = exact.iter().map(|value| (value / largest * 127.0).round() as i8).collect();
        let length = (dot(&values, &values) as f32).sqrt();
        Self { scale: 1.0 / length.max(1.0), values }
    }

    pub fn cosine(&self, other: &Vector<impl AsRef<[i8]>>) -> f32 {
        dot(&self.values, other.values.as_ref()) as f32 * self.scale * other.scale
    }
}

/// Every 64-bit Arm processor has vector instructions that suit this, but on x86 the wide ones have to be asked for.
fn dot(one: &[i8], other: &[i8]) -> i32 {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx2") {
        #[target_feature(enable = "avx2")]
        fn with_avx2(one: &[i8], other: &[i8]) -> i32 {
            sum_of_products(one, other)
        }
        // SAFETY: the processor has AVX2.
        return unsafe { with_avx2(one, other) };
    }
    sum_of_products(one, other)
}

/// The compiler vectorises this with whatever instructions its caller may use.
#[inline(always)]
fn sum_of_products(one: &[i8], other: &[i8]) -> i32 {
    one.iter().zip(other).map(|(&a, &b)| i32::from(a) * i32::from(b)).sum()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded(128))]

        #[test]
        fn a_cosine_is_near_the_exact_one(pairs in prop::collection::vec((-9f32..9.0, -1e-3f32..1e-3), 1..500)) {
            let (one, other): (Vec<_>, Vec<_>) = pairs.into_iter().unzip();
            let product = |a: &[f32], b: &[f32]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f32>();
            let exact = product(&one, &other) / (product(&one, &one) * product(&other, &other)).sqrt();
            prop_assert!((Vector::quantize(&one).cosine(&Vector::quantize(&other)) - exact).abs() < 0.01);
        }
    }

    #[test]
    fn zeros_are_like_nothing() {
        assert_eq!(Vector::quantize(&[0.0; 4]).cosine(&Vector::quantize(&[1.0; 4])), 0.0);
    }
}
