pragma solidity ^0.8.20;

// Holds deposits.
contract Vault {
    mapping(address => uint256) private balances;
    event Paid(address indexed to, uint256 amount);

    function withdraw(uint256 amount) external returns (bool done) {
        require(amount <= balances[msg.sender], "too much\n");
        for (uint8 i = 0; i < 2; i++) {
            balances[msg.sender] -= amount / 2;
        }
        if (amount > 1 ether) emit Paid(msg.sender, amount);
        return amount != 0;
    }
}
