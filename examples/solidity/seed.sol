// SPDX-License-Identifier: MIT
pragma solidity ^0.8.0;

contract Divisors {
    uint64 public calls;

    event Found(uint64 divisor);

    function reset() external {
        calls = 0;
    }

    /// <SOL-FUZZ-TARGET>
    function greatest(uint64 x, uint64 y) external returns (uint64) {
        calls += 1;
        if (x < y) {
            (x, y) = (y, x);
        } else {
            require(x > 0, "both are zero");
        }
        while (y != 0) {
            uint64 rest = x % y;
            x = y;
            y = rest;
        }
        for (uint64 i = 0; i < 2; i++) {
            emit Found(x);
        }
        return x;
    }
}
