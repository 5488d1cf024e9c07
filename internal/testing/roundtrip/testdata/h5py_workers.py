"""h5py in threads and in other processes."""

import multiprocessing
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import h5py
from cases import case, main, noise

FORK = multiprocessing.get_context("fork")


def write_part(number: int) -> str:
    name = f"part{number}.h5"
    with h5py.File(name, "w") as f:
        f["x"] = noise(40, 100)
    return name


def read_row(row: int, name: str = "part0.h5") -> float:
    with h5py.File(name) as f:
        return f["x"][row].sum()


@case()
def one_part() -> None:
    write_part(0)


@case("after=one_part")
def threads_read() -> None:
    with h5py.File("part0.h5") as f, ThreadPoolExecutor(4) as pool:
        x = f["x"]
        list(pool.map(lambda row: x[row].sum(), range(40)))


@case()
def threads_write() -> None:
    with h5py.File("a.h5", "w") as f, ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda i: f.create_dataset(f"x{i}", data=noise(100)).shape, range(20)))


@case("quick after=one_part")
def closed_pool() -> None:
    pool = FORK.Pool(4)
    pool.map(read_row, range(40))
    pool.close()
    pool.join()


@case("after=one_part")
def pool_in_a_with_block() -> None:
    """Leaving the block ends the idle workers with a signal."""
    with FORK.Pool(4) as pool:
        pool.map(read_row, range(40))


@case()
def parent_reads_what_workers_wrote() -> None:
    with ProcessPoolExecutor(3, FORK) as pool:
        for name in pool.map(write_part, range(6)):
            read_row(0, name)


@case()
def spawned_workers() -> None:
    write_part(0)
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as pool:
        list(pool.map(read_row, range(10)))


@case("after=one_part")
def file_opened_before_the_fork() -> None:
    with h5py.File("part0.h5") as f:
        x = f["x"]
        for row in range(2):
            worker = FORK.Process(target=lambda row=row: x[row])
            worker.start()
            worker.join()
            assert worker.exitcode == 0


def append_under(lock: "multiprocessing.synchronize.Lock", number: int) -> None:
    for step in range(3):
        with lock, h5py.File("part0.h5", "r+") as f:
            f[f"worker{number}/step{step}"] = noise(10)


@case()
def one_file_under_a_lock() -> None:
    write_part(0)
    lock = FORK.Lock()
    workers = [FORK.Process(target=append_under, args=(lock, i)) for i in range(3)]
    for worker in workers:
        worker.start()
    for worker in workers:
        worker.join()
        assert worker.exitcode == 0


@case()
def another_program_first() -> None:
    subprocess.run([sys.executable, "-B", __file__, "one_part"], check=True)
    read_row(3)


if __name__ == "__main__":
    main()
