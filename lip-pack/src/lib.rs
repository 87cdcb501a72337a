//! What a build machine runs: the layout planner and the archive packer.
