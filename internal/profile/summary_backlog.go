package profile

import "hdf5lab/internal/trace"

// A chunk cache delays compression until a flush or a close. compressionBacklog has, for each file, the bytes that each
// writing site has left in the chunk caches, so that the time can be charged to those writes. Its zero value is ready.
type compressionBacklog map[trace.Identity]map[*siteCost]float64

func (all *compressionBacklog) add(file *trace.File, write *siteCost, bytes float64) {
	if len(*all) >= maxRemembered || *all == nil {
		*all = compressionBacklog{}
	}
	if (*all)[file.Identity] == nil {
		(*all)[file.Identity] = map[*siteCost]float64{}
	}
	(*all)[file.Identity][write] = max(1, (*all)[file.Identity][write]+bytes)
}

// chargeToWrites moves the time and the bytes of compressing from a flush or a close to the writes that left the data
// in the cache.
func (all *compressionBacklog) chargeToWrites(file *trace.File, from *siteCost, ns, bytes float64) {
	writes, total := (*all)[file.Identity], 0.0
	isOwn := func(write *siteCost) bool { return from.group == nil || write.group.current() == from.group.current() }
	for write, left := range writes {
		if write.group != nil && isOwn(write) {
			total += left
		}
	}
	for write, left := range writes {
		if write.group == nil || !isOwn(write) {
			continue
		}
		share := left / total
		write.ns, from.ns = write.ns+int64(share*ns), from.ns-int64(share*ns)
		write.work.NS[Compressing] += share * ns
		from.work.NS[Compressing] -= share * ns
		write.work.GzipBytes, from.work.GzipBytes = write.work.GzipBytes+share*bytes, from.work.GzipBytes-share*bytes
		writes[write] = max(1, left-share*bytes)
	}
}
