"""time_scalesim.py SIDE DIRECTORY: prints SCALE-Sim's CPU seconds for a SIDE^3 GEMM, 32x32 MACs."""

import contextlib
import sys
import time
from pathlib import Path

from scalesim.scale_sim import scalesim


def main(side: int, directory: Path) -> None:
    topology, layout = directory / "topology.csv", directory / "layout.csv"
    topology.write_text(f"Layer,M,N,K,\ngemm,{side},{side},{side},\n")
    layout.write_text("Layer,\n")
    with contextlib.redirect_stdout(sys.stderr):
        simulator = scalesim(
            save_disk_space=True,
            verbose=False,
            config=str(Path(__file__).with_name("scalesim.cfg")),
            topology=str(topology),
            layout=str(layout),
            input_type_gemm=True,
        )
        start = time.process_time()
        simulator.run_scale(top_path=str(directory))
    print(time.process_time() - start)


if __name__ == "__main__":
    main(int(sys.argv[1]), Path(sys.argv[2]))
