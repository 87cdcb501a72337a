//! Cooked animations as `AnimationClip`s.

use super::hierarchy::AnimatedTrees;
use bevy_animation::{
    AnimationClip, VariableCurve,
    animatable::Animatable,
    animated_field,
    animation_curves::{
        AnimatableCurve, AnimatableProperty, AnimatedField, AnimationCompatibleCurve, WeightsCurve,
    },
    gltf_curves::{
        CubicKeyframeCurve, CubicRotationCurve, SteppedKeyframeCurve, WideCubicKeyframeCurve,
        WideLinearKeyframeCurve, WideSteppedKeyframeCurve,
    },
};
use bevy_math::{
    Quat, StableInterpolate, Vec3, Vec4,
    curve::{ConstantCurve, Interval, UnevenSampleAutoCurve},
};
use bevy_reflect::{FromReflect, Reflectable};
use bevy_transform::components::Transform;
use lip_assets::{Animation, Channel, Interpolation, Property};
use std::fmt::Debug;
use tracing::warn;

pub(super) fn convert(animation: &Animation, trees: &AnimatedTrees) -> AnimationClip {
    let mut clip = AnimationClip::default();
    for channel in &animation.channels {
        match trees.target(channel.node as usize).zip(curve(channel)) {
            Some((target, curve)) => clip.add_variable_curve_to_target(target, curve),
            None => warn!(
                "the animation {:?} leaves node {} alone: it is in no scene, or its keys make no curve",
                animation.name, channel.node
            ),
        }
    }
    clip
}

fn curve(channel: &Channel) -> Option<VariableCurve> {
    let times = || channel.times.iter().copied();
    let vectors = || channel.values.as_chunks::<3>().0.iter().copied().map(Vec3::from);
    let fours = || channel.values.as_chunks::<4>().0.iter().copied();
    let vector_spline = || CubicKeyframeCurve::new(times(), vectors()).ok();
    match channel.property {
        Property::Translation => transform_curve(
            animated_field!(Transform::translation),
            channel,
            vectors(),
            vector_spline,
        ),
        Property::Scale => {
            transform_curve(animated_field!(Transform::scale), channel, vectors(), vector_spline)
        }
        Property::Rotation => {
            let spline = || CubicRotationCurve::new(times(), fours().map(Vec4::from)).ok();
            let rotations = fours().map(Quat::from_array);
            transform_curve(animated_field!(Transform::rotation), channel, rotations, spline)
        }
        Property::Weights => weights_curve(channel),
    }
}

fn transform_curve<P, T, S>(
    property: P,
    channel: &Channel,
    mut values: impl Iterator<Item = T>,
    spline: impl FnOnce() -> Option<S>,
) -> Option<VariableCurve>
where
    P: AnimatableProperty<Property = T> + Clone,
    T: Animatable + StableInterpolate + FromReflect + Reflectable + Debug,
    S: AnimationCompatibleCurve<T>,
{
    fn erased<P>(property: P, curve: impl AnimationCompatibleCurve<P::Property>) -> VariableCurve
    where
        P: AnimatableProperty<Property: Animatable> + Clone,
    {
        VariableCurve::new(AnimatableCurve::new(property, curve))
    }
    let times = channel.times.iter().copied();
    Some(match channel.interpolation {
        _ if channel.times.len() == 1 => {
            let value = values.nth(channel.interpolation.values_per_key() / 2)?;
            erased(property, ConstantCurve::new(Interval::EVERYWHERE, value))
        }
        Interpolation::Step => erased(property, SteppedKeyframeCurve::new(times.zip(values)).ok()?),
        Interpolation::Linear => {
            erased(property, UnevenSampleAutoCurve::new(times.zip(values)).ok()?)
        }
        Interpolation::CubicSpline => erased(property, spline()?),
    })
}

fn weights_curve(channel: &Channel) -> Option<VariableCurve> {
    let (times, values) = (channel.times.iter().copied(), channel.values.iter().copied());
    Some(match channel.interpolation {
        _ if channel.times.len() == 1 => {
            let parts = channel.interpolation.values_per_key();
            let width = channel.values.len() / parts;
            let weights = Vec::from_iter(values.skip(parts / 2 * width).take(width));
            VariableCurve::new(WeightsCurve(ConstantCurve::new(Interval::EVERYWHERE, weights)))
        }
        Interpolation::Step => {
            VariableCurve::new(WeightsCurve(WideSteppedKeyframeCurve::new(times, values).ok()?))
        }
        Interpolation::Linear => {
            VariableCurve::new(WeightsCurve(WideLinearKeyframeCurve::new(times, values).ok()?))
        }
        Interpolation::CubicSpline => {
            VariableCurve::new(WeightsCurve(WideCubicKeyframeCurve::new(times, values).ok()?))
        }
    })
}
