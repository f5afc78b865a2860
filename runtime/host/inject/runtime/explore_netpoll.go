//go:build heddle_inject && !(linux && (amd64 || arm64))

package runtime

// The network poller marks a file that is ready, and the real wait then takes that mark at once.
const exploreAsksKernel = false

func explorePoll(tasks []*exploreTask) {
	list, delta := netpoll(0)
	injectglist(&list)
	netpollAdjustWaiters(delta)
	for _, t := range tasks {
		pd := (*pollDesc)(t.Op.Object)
		if t.Op.Delta == 'w' && pd.wg.Load() == pdReady || t.Op.Delta != 'w' && pd.rg.Load() == pdReady {
			t.Case = 1
		}
	}
}
