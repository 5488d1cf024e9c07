package native

// Relink is the remedy for a program whose HDF5 a preloaded library cannot reach.
const Relink = "link it again with the flags that `hdf5lab link-flags` prints"

// WhyUnseen lists the reasons for which no HDF5 call is seen in a program of which nothing else is known.
const WhyUnseen = "the program makes none, or has HDF5 linked in statically; in that case, " + Relink
